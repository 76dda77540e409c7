package runtime_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

type module = wasmtest.Module

// unreached is an engine that no module should get as far as.
type unreached struct{}

func (unreached) Compile(*runtime.Program) (runtime.Code, error) {
	return nil, errors.New("the engine was given the module")
}

func TestRefusedBeforeTheEngine(t *testing.T) {
	const billions = "\xff\xff\xff\xff\x07"
	only := func(id int, body string) []byte { return wasmtest.Of(wasmtest.Section(id, body)) }
	code := func(text string) []byte { return module{Funcs: []string{text}}.Bytes() }
	edit := func(m module, from, to string) []byte { return bytes.Replace(m.Bytes(), []byte(from), []byte(to), 1) }
	locals := func(n string) []byte {
		return edit(module{Funcs: []string{"nop nop nop nop"}}, "\x02\x7f\x01\x01\x01\x01", n)
	}
	for _, c := range []struct {
		want   string
		binary []byte
	}{
		{"not a WebAssembly module", []byte("#!/bin/sh")},
		{"unexpected end of data", module{}.Bytes()[:50]},
		{"unexpected end of data", only(0, billions)},
		{"more than 4096 sections", wasmtest.Of(strings.Repeat("\x00\x01\x00", 5000))},
		{"section 13 is unknown or out of order", only(13, "\x00")},
		{"section 1 is longer than its content", only(1, "\x00\x00")},
		{"a count or an index is too large", only(2, "\xff\xff\xff\xff\x0f")},
		{"2147483647 types, and the limit", only(1, billions)},
		{"2147483647 parameters", only(1, "\x01\x60"+billions)},
		{"2147483647 imports", only(2, billions)},
		{"2147483647 functions", only(3, billions)},
		{"2147483647 table entries", only(4, "\x01\x70\x00"+billions)},
		{"2147483647 globals", only(6, billions)},
		{"2147483647 exports", only(7, billions)},
		{"2147483647 element segments", only(9, billions)},
		{"2147483647 table entries", only(9, "\x01\x00\x41\x00\x0b"+billions)},
		{"2147483647 function bodies", only(10, billions)},
		{"2147483647 data segments", only(11, billions)},
		{"100 data segments are declared in 0 bytes", only(11, "\x64")},
		{"2 tables, and the limit is 1", only(4, "\x02")},
		{"shared and 64-bit memories", only(5, "\x01\x03\x01\x01")},
		{"start functions are not supported", only(8, "\x00")},
		{"passive segments are not supported", only(11, "\x01\x01\x00")},
		{"value type 0x7b is not supported", only(1, "\x01\x60\x01\x7b\x00")},
		{"a data segment lies outside memory", wasmtest.Answering(strings.Repeat("x", 1<<16+1))},
		{"an element segment lies outside the table", edit(module{}, "\x41\x00\x0b\x01\x00", "\x41\x01\x0b\x01\x00")},
		{"200000 table entries in all segments", wasmtest.Of(
			wasmtest.Section(1, "\x01\x60\x00\x00"), wasmtest.Section(3, "\x01\x00"), wasmtest.Section(4, "\x01\x70\x00"+wasmtest.Uint(150_000)),
			wasmtest.Section(9, "\x02"+strings.Repeat("\x00\x41\x00\x0b"+wasmtest.Sized(strings.Repeat("\x00", 150_000)), 2)))},
		{"1025 pages of memory, and the limit is 1024", edit(module{}, "\x05\x03\x01\x00\x01", "\x05\x04\x01\x00\x81\x08")},
		{"more than the limit of 2048 locals", locals(billions + "\x7f")},
		{"more than the limit of 1024 operands", code(strings.Repeat("i32.const 0 ", 1025))},
		{"blocks nest deeper than the limit", code(strings.Repeat("block ", 20_000))},
		{"a function of 1048580 bytes", code(strings.Repeat("nop ", 1<<20))},
		{"more than the limit of 750000 operations", code(strings.Repeat("loop end ", 50_000))},
		{"8000000 operations in all", module{Funcs: slices.Repeat([]string{strings.Repeat("loop end ", 40_000)}, 13)}.Bytes()},
		{"2147483647 branch targets", code("br_table 2147483647")},
		{"instruction 0xfc 0x0f is not supported", code("#fc #0f #00")}, // table.grow
		{"instruction 0xfd is not supported", code("#fd")},              // SIMD
		{"instruction 0x12 is not supported", code("#12 #00")},          // a tail call
		{"bad alignment", code("#28 #40 #00 #00")},

		// What the metering pass adds must be out of reach.
		{"there is no global 1", code("i64.const 9 global.set 1")},
		{"there is no function 4", code("call 4")},
		{"there is no label 1", code("br 1")},
		{"its blocks are not balanced", code("end loop br 0")},
		{"there is no function 4", edit(module{Funcs: []string{""}}, "alloc\x00\x01", "alloc\x00\x04")},
		{"there is no function 4", edit(module{Funcs: []string{""}}, "\x41\x00\x0b\x01\x00", "\x41\x00\x0b\x01\x04")},

		{`it is written for "wasmapprove_abi_2"`, edit(module{}, "abi_1", "abi_2")},
		{"it does not export wasmapprove_abi_1", wasmtest.Of()},
		{`it must export its memory as "memory"`, edit(module{}, "memory", "memoir")},
		{"it must export a function evaluate(i32, i32) -> i64", edit(module{}, "evaluate", "estimate")},
		{"it must export a function alloc(i32) -> i32", edit(module{}, "alloc\x00\x00", "alloc\x00\x01")},
		{"-buildmode=c-shared", module{Main: "nop"}.Bytes()},
		{"a hook may import only from wasi_snapshot_preview1", edit(module{Imports: []string{"f"}}, "preview1", "preview9")},
		{`it imports "fd_write" with the wrong type, (i32) -> i32`, module{Imports: []string{"fd_write i32"}}.Bytes()},
		{`it imports "f" with the wrong type`, module{Imports: []string{"f f64"}}.Bytes()},
	} {
		_, err := runtime.LoadHook(unreached{}, c.binary)
		if !errors.Is(err, runtime.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestRuleModuleImportsNothing(t *testing.T) {
	_, err := runtime.Load(unreached{}, module{Imports: []string{"sched_yield"}}.Bytes())
	if !errors.Is(err, runtime.ErrInvalid) || !strings.Contains(err.Error(), "may import nothing") {
		t.Errorf("got %v", err)
	}
}

func TestEngineChecksTypes(t *testing.T) {
	if _, err := runtime.Load(wazero.New(), module{Evaluate: "i32.const 0"}.Bytes()); !errors.Is(err, runtime.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestCustomSectionsReachNoEngine(t *testing.T) {
	names := wasmtest.Section(0, wasmtest.Sized("name")+wasmtest.Section(1, "\xff\xff\xff\xff\x0f"))
	m := load(t, runtime.Load, wazero.New(), append(wasmtest.Answering("ok"), names...))
	expect(t, m, "", "ok")
}

func TestModulesWithTheSameCodeKeepTheirOwnDataAndLimits(t *testing.T) {
	grow := module{Evaluate: "i32.const 1024 memory.grow drop i64.const 2"}
	for _, answer := range []string{"ab", "cd"} {
		grow.Data = answer
		expect(t, load(t, runtime.Load, wazero.New(), grow.Bytes()), "", answer)
	}
	if _, err := load(t, runtime.LoadHook, wazero.New(), grow.Bytes()).Call(nil, nil); !errors.Is(err, runtime.ErrMemory) {
		t.Errorf("as a hook: %v", err)
	}
}
