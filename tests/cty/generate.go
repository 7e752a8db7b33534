package main

import (
	"math"
	"math/rand"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

type generator struct{ *rand.Rand }

func (g generator) testCase() testCase {
	ty := g.ty(3, true)
	a, b := g.value(ty), g.value(ty)
	if g.Intn(3) == 0 {
		b = a
	}
	asJSON, _ := ctyjson.Marshal(a, ty)
	return testCase{Type: ty, A: must(msgpack.Marshal(a, ty)), B: must(msgpack.Marshal(b, ty)), JSON: asJSON}
}

func (g generator) ty(depth int, dynamic bool) cty.Type {
	element := func() cty.Type {
		if dynamic && g.Intn(6) == 0 {
			return cty.DynamicPseudoType
		}
		return g.ty(depth-1, false)
	}
	kind := g.Intn(10)
	if depth == 0 {
		kind = g.Intn(4)
	}
	switch {
	case kind == 0:
		return cty.String
	case kind == 1:
		return cty.Bool
	case kind == 2 && dynamic:
		return cty.DynamicPseudoType
	case kind <= 3:
		return cty.Number
	case kind == 4:
		return cty.List(element())
	case kind == 5:
		return cty.Set(element())
	case kind == 6:
		return cty.Map(element())
	case kind == 7:
		elements := make([]cty.Type, g.Intn(4))
		for i := range elements {
			elements[i] = g.ty(depth-1, dynamic)
		}
		return cty.Tuple(elements)
	}
	attributes := map[string]cty.Type{}
	for range g.Intn(5) {
		attributes[cty.NormalizeString(g.text())] = g.ty(depth-1, dynamic)
	}
	return cty.Object(attributes)
}

func (g generator) value(ty cty.Type) cty.Value {
	switch roll := g.Intn(14); {
	case roll == 0:
		return cty.NullVal(ty)
	case roll == 1:
		return g.unknown(ty)
	case ty == cty.DynamicPseudoType:
		return g.value(g.ty(2, true))
	case ty == cty.Bool:
		return cty.BoolVal(g.Intn(2) == 0)
	case ty == cty.String:
		return cty.StringVal(g.text())
	case ty == cty.Number:
		return g.number()
	case ty.IsTupleType():
		elements := make([]cty.Value, ty.Length())
		for i := range elements {
			elements[i] = g.value(ty.TupleElementType(i))
		}
		return cty.TupleVal(elements)
	case ty.IsObjectType():
		fields := map[string]cty.Value{}
		for it := cty.ObjectVal(nulls(ty)).ElementIterator(); it.Next(); {
			name, null := it.Element()
			fields[name.AsString()] = g.value(null.Type())
		}
		return cty.ObjectVal(fields)
	}
	return g.collection(ty)
}

// nulls gives an object to iterate, which goes in name order and so keeps a seed repeatable.
func nulls(object cty.Type) map[string]cty.Value {
	fields := map[string]cty.Value{}
	for name, ty := range object.AttributeTypes() {
		fields[name] = cty.NullVal(ty)
	}
	return fields
}

func (g generator) collection(ty cty.Type) cty.Value {
	element := ty.ElementType()
	if element == cty.DynamicPseudoType {
		element = g.ty(1, false)
	}
	elements, keyed := make([]cty.Value, g.Intn(4)), map[string]cty.Value{}
	for i := range elements {
		elements[i] = g.value(element)
		keyed[cty.NormalizeString(g.text())] = elements[i]
	}
	switch empty := len(elements) == 0; {
	case ty.IsListType() && empty:
		return cty.ListValEmpty(element)
	case ty.IsListType():
		return cty.ListVal(elements)
	case ty.IsSetType() && empty:
		return cty.SetValEmpty(element)
	case ty.IsSetType():
		return cty.SetVal(elements)
	case empty:
		return cty.MapValEmpty(element)
	}
	return cty.MapVal(keyed)
}

func (g generator) unknown(ty cty.Type) cty.Value {
	refined := cty.UnknownVal(ty).Refine()
	if g.Intn(2) == 0 {
		refined.NotNull()
	}
	switch {
	case g.Intn(2) == 0:
	case ty == cty.String:
		refined.StringPrefixFull(strings.Repeat("arn:", g.Intn(80)))
	case ty == cty.Number:
		refined.NumberRangeLowerBound(cty.NumberFloatVal(-g.Float64()), g.Intn(2) == 0)
		refined.NumberRangeUpperBound(cty.NumberIntVal(1+g.Int63n(1000)), g.Intn(2) == 0)
	case ty.IsCollectionType():
		least := g.Intn(3)
		refined.CollectionLengthLowerBound(least).CollectionLengthUpperBound(least + g.Intn(2))
	}
	return refined.NewValue()
}

func (g generator) number() cty.Value {
	switch g.Intn(8) {
	case 0:
		return cty.NumberIntVal(int64(g.Uint64()) >> g.Intn(64))
	case 1:
		return cty.NumberUIntVal(g.Uint64())
	case 2:
		return cty.NumberFloatVal(math.Ldexp(g.NormFloat64(), g.Intn(2000)-1070))
	case 3:
		return cty.NumberFloatVal(math.Ldexp(1, g.Intn(1200)-1074))
	case 4:
		return cty.MustParseNumberVal("1").Multiply(cty.NumberIntVal(g.Int63n(2000) - 1000)).Divide(cty.NumberIntVal(1 + g.Int63n(99)))
	case 5:
		return cty.MustParseNumberVal([]string{"0.1", "1e30", "-1e400", "12.345e-7", "Inf"}[g.Intn(5)])
	}
	return cty.NumberIntVal(g.Int63n(3))
}

func (g generator) text() string {
	// Blocks that have been in Unicode for decades, so that library versions agree on them.
	blocks := [][2]rune{{0, 0x7f}, {'a', 'c'}, {'a', 'z'}, {0xa0, 0x24f}, {0x300, 0x345}, {0x1100, 0x11ff}, {0x1e00, 0x1fff}, {0x3041, 0x30ff}, {0x1f600, 0x1f64f}}
	runes := make([]rune, []int{0, 1, 1, 2, 5, 30}[g.Intn(6)])
	for i := range runes {
		block := blocks[g.Intn(len(blocks))]
		runes[i] = block[0] + g.Int31n(block[1]-block[0]+1)
	}
	return string(runes)
}
