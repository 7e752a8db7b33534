// Command codec times one operation of a Go library on the files in the current folder, and prints
// the nanoseconds: codec (go-cty|tftypes) (decode|encode|json) COUNT.
package main

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func operations(library string, typeJSON, packed, text []byte) map[string]func() {
	if library == "go-cty" {
		ty := must(ctyjson.UnmarshalType(typeJSON))
		value := must(ctymsgpack.Unmarshal(packed, ty))
		return map[string]func(){
			"decode": func() { must(ctymsgpack.Unmarshal(packed, ty)) },
			"encode": func() { must(ctymsgpack.Marshal(value, ty)) },
			"json":   func() { must(ctyjson.Unmarshal(text, ty)) },
		}
	}
	ty := must(tftypes.ParseJSONType(typeJSON))
	value := must(tftypes.ValueFromMsgPack(packed, ty))
	return map[string]func(){
		"decode": func() { must(tftypes.ValueFromMsgPack(packed, ty)) },
		"encode": func() { must(value.MarshalMsgPack(ty)) },
		"json":   func() { must(tftypes.ValueFromJSON(text, ty)) },
	}
}

func main() {
	read := func(name string) []byte { return must(os.ReadFile(name)) }
	operation := operations(os.Args[1], read("type"), read("msgpack"), read("json"))[os.Args[2]]
	count := must(strconv.Atoi(os.Args[3]))
	// The process is new, so its heap must grow before it is timed.
	for warming := time.Now(); time.Since(warming) < 20*time.Millisecond; {
		operation()
	}
	started := time.Now()
	for range count {
		operation()
	}
	fmt.Println(time.Since(started).Nanoseconds())
}
