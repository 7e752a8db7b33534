// Command cty lets go-cty, the value library inside Terraform, judge tftypes.
//
//	cty generate SEED COUNT   prints cases that go-cty encoded
//	cty judge                 reads cases and prints what go-cty makes of each
//
// Cases and verdicts are JSON, one to a line.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand"
	"os"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

type testCase struct {
	Type cty.Type `json:"type"`
	// Two values as msgpack, and the first as JSON if it can be.
	A    []byte `json:"a"`
	B    []byte `json:"b"`
	JSON []byte `json:"json"`
	// A type to convert the first value to.
	To *cty.Type `json:"to,omitempty"`
}

type verdict struct {
	A         any  `json:"a"`
	JSON      any  `json:"json"`
	Equal     bool `json:"equal"`
	Converts  bool `json:"converts"`
	Converted any  `json:"converted"`
}

func main() {
	buffer := bufio.NewWriter(os.Stdout)
	defer buffer.Flush()
	out := json.NewEncoder(buffer)
	if os.Args[1] == "generate" {
		g := generator{rand.New(rand.NewSource(int64(must(strconv.Atoi(os.Args[2])))))}
		for range must(strconv.Atoi(os.Args[3])) {
			check(out.Encode(g.testCase()))
		}
		return
	}
	for in := json.NewDecoder(os.Stdin); ; {
		var c testCase
		if err := in.Decode(&c); err == io.EOF {
			return
		} else {
			check(err)
		}
		check(out.Encode(judge(c)))
	}
}

func judge(c testCase) verdict {
	a, b := must(msgpack.Unmarshal(c.A, c.Type)), must(msgpack.Unmarshal(c.B, c.Type))
	v := verdict{A: describe(a, c.Type), Equal: equal(a, b)}
	if c.JSON != nil {
		v.JSON = describe(must(ctyjson.Unmarshal(c.JSON, c.Type)), c.Type)
	}
	if c.To != nil {
		if converted, err := convert.Convert(a, *c.To); err == nil {
			v.Converts, v.Converted = true, describe(converted, *c.To)
		}
	}
	return v
}

// RawEquals compares sets in an order that ties on the first ten digits of numbers, so known
// values get Equals too, which is what the language's == uses.
func equal(a, b cty.Value) bool {
	known := a.IsWhollyKnown() && b.IsWhollyKnown() && a.Type().Equals(b.Type())
	return a.RawEquals(b) || known && a.Equals(b).RawEquals(cty.True)
}

// describe spells a value out as [kind, content], through no codec that is under test.
func describe(v cty.Value, declared cty.Type) any {
	ty := v.Type()
	switch {
	case declared == cty.DynamicPseudoType && ty != cty.DynamicPseudoType:
		return []any{"dynamic", []any{ty, describe(v, ty)}}
	case v.IsNull():
		return []any{"null", nil}
	case !v.IsKnown():
		return []any{"unknown", refinements(v.Range())}
	case ty == cty.Bool:
		return []any{"bool", v.True()}
	case ty == cty.String:
		return []any{"string", v.AsString()}
	case ty == cty.Number:
		return []any{"number", digits(v)}
	}
	kind, children := "tuple", []any{}
	for it := v.ElementIterator(); it.Next(); {
		key, child := it.Element()
		switch {
		case ty.IsObjectType():
			children = append(children, []any{key.AsString(), describe(child, declared.AttributeType(key.AsString()))})
		case ty.IsMapType():
			children = append(children, []any{key.AsString(), describe(child, declared.ElementType())})
		case ty.IsTupleType():
			children = append(children, describe(child, declared.TupleElementType(len(children))))
		default:
			children = append(children, describe(child, declared.ElementType()))
		}
	}
	for name, is := range map[string]bool{"list": ty.IsListType(), "set": ty.IsSetType(), "map": ty.IsMapType(), "object": ty.IsObjectType()} {
		if is {
			kind = name
		}
	}
	return []any{kind, children}
}

// digits is the text by which go-cty compares a number.
func digits(v cty.Value) string {
	if f := v.AsBigFloat(); f.IsInt() {
		whole, _ := f.Int(nil)
		return whole.String()
	}
	return v.AsBigFloat().Text('f', -1)
}

func refinements(r cty.ValueRange) map[string]any {
	known := map[string]any{"not_null": r.DefinitelyNotNull()}
	switch ty := r.TypeConstraint(); {
	case ty == cty.String:
		known["prefix"] = r.StringPrefix()
	case ty == cty.Number:
		if bound, inclusive := r.NumberLowerBound(); bound != cty.NegativeInfinity {
			known["min"] = []any{digits(bound), inclusive}
		}
		if bound, inclusive := r.NumberUpperBound(); bound != cty.PositiveInfinity {
			known["max"] = []any{digits(bound), inclusive}
		}
	case ty.IsCollectionType():
		known["min_len"] = r.LengthLowerBound()
		if r.LengthUpperBound() != math.MaxInt {
			known["max_len"] = r.LengthUpperBound()
		}
	}
	return known
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "go-cty:", err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
