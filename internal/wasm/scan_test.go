package wasm

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// FuzzScan holds the scanner to wazero's decoder. Of a module that both accept they
// must say the same, and once metered it must be valid, and end alike on each engine.
func FuzzScan(f *testing.F) {
	for _, choices := range seeds(4) {
		f.Add(AppendCustom(generate(choices, false), "name", choices[:8]))
	}
	importing := appendVectorSection([]byte(Header), sectionType, encodeSignature(Signature{[]Type{I32, F64}, I64}))
	f.Add(appendVectorSection(importing, sectionImport, []byte("\x01m\x01f\x00\x00")))
	f.Fuzz(func(t *testing.T, binary []byte) {
		m, err := Scan(binary)
		if err != nil {
			return
		}
		metered, err := meterABI(m)
		if err != nil || metered == nil && len(m.bodies) > 0 {
			return // wazero is not safe from bodies that are unchecked
		}
		binary = withoutCustom(binary)
		interpreter := wazero.NewRuntimeConfigInterpreter()
		decoded, err := newRuntime(t, interpreter).CompileModule(t.Context(), binary)
		if err != nil {
			return
		}
		if got, want := declared(m), declaredByWazero(decoded); !maps.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if metered == nil || len(m.Imports) > 0 || len(decoded.ExportedMemories()) == 0 {
			return
		}
		memory := make([]byte, m.Pages*PageSize)
		for _, s := range m.Data {
			copy(memory[s.Offset:], s.Bytes)
		}
		if !bytes.Equal(memory, memoryOf(instantiate(t, interpreter, binary))) {
			t.Error("memory starts otherwise than the segments say")
		}
		runMetered(t, m, metered)
	})
}

// withoutCustom drops the sections that no engine is given.
func withoutCustom(binary []byte) []byte {
	sections, _ := Sections(binary)
	out := []byte(Header)
	for _, s := range sections {
		if s.id != sectionCustom && s.id != sectionDataCount {
			out = append(out, binary[s.Start:s.End]...)
		}
	}
	return out
}

func declared(m *Scanned) map[string]string {
	all := map[string]string{}
	for i, imp := range m.Imports {
		all[fmt.Sprintf("import %d %q %q", i, imp.Module, imp.Name)] = imp.String()
	}
	for _, e := range m.Exports {
		if e.Func != nil {
			all["export "+e.Name] = e.Func.String()
		} else if e.Memory {
			all["export "+e.Name] = fmt.Sprint(m.Pages, " pages")
		}
	}
	return all
}

func declaredByWazero(m wazero.CompiledModule) map[string]string {
	signature := func(f api.FunctionDefinition) string {
		var s Signature
		for _, t := range f.ParamTypes() {
			s.Params = append(s.Params, Type(t))
		}
		for _, t := range f.ResultTypes() {
			s.Result = Type(t)
		}
		return s.String()
	}
	all := map[string]string{}
	for i, f := range m.ImportedFunctions() {
		module, name, _ := f.Import()
		all[fmt.Sprintf("import %d %q %q", i, module, name)] = signature(f)
	}
	for name, f := range m.ExportedFunctions() {
		all["export "+name] = signature(f)
	}
	for name, memory := range m.ExportedMemories() {
		all["export "+name] = fmt.Sprint(memory.Min(), " pages")
	}
	return all
}

// The limit on operands rests on what the decoder says of each instruction.
func TestEffectOfNumericInstructions(t *testing.T) {
	for _, run := range slices.Concat(slices.Collect(maps.Values(numerics))...) {
		for op := run.from; op <= run.to; op++ {
			d := decoder{reader: reader{buf: []byte{op}}}
			if op < 8 {
				d.buf = []byte{opMisc, op}
			}
			if !d.next() || d.effect != 1-run.operands {
				t.Errorf("%#x has the effect %d, and takes %d: %v", d.buf, d.effect, run.operands, d.err)
			}
		}
	}
}
