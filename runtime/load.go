package runtime

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// exportInit is the function by which a WASI library sets itself up.
const exportInit = "_initialize"

// An image is all that instances of one module are made from.
type image struct {
	Program
	data      []wasm.Segment
	imports   []wasiFunc
	registers int

	// A call may spend baseFuel, and byteFuel for each byte of its input, up to maxFuel.
	baseFuel, byteFuel, maxFuel int64
}

// Load prepares a rule module. Such a module imports nothing and keeps no state
// between calls. The module points into binary, which must not change.
func Load(e Engine, binary []byte) (*Module, error) { return load(e, binary, false) }

// LoadHook prepares a hook module. It may import from WASI, and each call finds
// it as it was after its _initialize function, if it exports one.
func LoadHook(e Engine, binary []byte) (*Module, error) { return load(e, binary, true) }

func load(e Engine, binary []byte, hook bool) (*Module, error) {
	im, err := prepare(binary, hook)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	code, err := e.Compile(&im.Program)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	m := &Module{image: im}
	m.pool.Store(newPool(code))
	return m, nil
}

func prepare(binary []byte, hook bool) (*image, error) {
	scanned, err := wasm.Scan(binary)
	if err != nil {
		return nil, err
	}
	how, err := checkExports(scanned.Exports)
	if err != nil {
		return nil, err
	}
	im := &image{Program: Program{Hook: hook}, data: scanned.Data}
	if err := im.link(scanned.Imports); err != nil {
		return nil, err
	}
	im.allot(len(binary))
	how.MaxPages = im.maxMemory() / wasm.PageSize
	metered, err := meter(scanned, how)
	if err != nil {
		return nil, err
	}
	im.Binary, im.Tangle, im.registers = metered.Binary, metered.Tangle, metered.Registers
	return im, nil
}

// A metering is some code, and what it became.
type metering struct {
	code     []byte
	maxPages int
	result   *wasm.Metered
}

// latest is the last small module's. Rule modules often differ only in their data,
// as a session's amendments do, and metering is most of the time it takes to load one.
var latest atomic.Pointer[metering]

func meter(m *wasm.Scanned, how wasm.Metering) (*wasm.Metered, error) {
	const small = 32 << 10
	if l := latest.Load(); l != nil && l.maxPages == how.MaxPages && bytes.Equal(l.code, m.Code) {
		return l.result, nil
	}
	result, err := m.Meter(how)
	if err == nil && len(m.Code) <= small {
		latest.Store(&metering{bytes.Clone(m.Code), how.MaxPages, result})
	}
	return result, err
}

// allot sets the fuel of a module of the given size. A unit is some 20
// instructions of Go's, and a hook in Go needs 10 to decode a byte of JSON. A
// rule module may run all of its automata over each byte, or describe all of its
// rules, so its needs grow with its size.
//
// Go cannot interrupt native code, so a module that loops holds up even its
// caller's timers. The most for either kind is a few seconds.
func (im *image) allot(size int) {
	if im.Hook {
		im.baseFuel, im.byteFuel, im.maxFuel = 2_000_000, 200, 2_000_000_000
	} else {
		im.baseFuel, im.byteFuel, im.maxFuel = 16_000_000+64*int64(size), 1000+int64(size)/16, abi.MaxRuleFuel
	}
}

func (im *image) fuel(input []byte) int64 {
	return min(im.baseFuel+im.byteFuel*int64(len(input)), im.maxFuel)
}

func (im *image) maxMemory() int {
	if im.Hook {
		return abi.MaxHookMemory
	}
	return abi.MaxRuleMemory
}

func (im *image) link(imports []wasm.Import) error {
	for _, imp := range imports {
		if !im.Hook {
			return fmt.Errorf("it imports %q from %q, and a rule module may import nothing", imp.Name, imp.Module)
		}
		f, err := linkWASI(imp)
		if err != nil {
			return err
		}
		im.imports, im.Imports = append(im.imports, f), append(im.Imports, imp.Signature)
	}
	return nil
}

// checkExports finds the functions of the ABI.
func checkExports(exports []wasm.Export) (how wasm.Metering, err error) {
	find := func(name string) *wasm.Export {
		if i := slices.IndexFunc(exports, func(e wasm.Export) bool { return e.Name == name }); i >= 0 {
			return &exports[i]
		}
		return nil
	}
	if find(abi.ExportVersion) == nil {
		return how, versionError(exports)
	}
	if e := find(abi.ExportMemory); e == nil || !e.Memory {
		return how, fmt.Errorf("it must export its memory as %q", abi.ExportMemory)
	}
	function := func(name, signature string) *wasm.Export {
		e := find(name)
		if e == nil || e.Func == nil || e.Func.String() != signature {
			err = fmt.Errorf("it must export a function %s%s", name, signature)
		}
		return e
	}
	how.Evaluate = function(abi.ExportEvaluate, "(i32, i32) -> i64")
	how.Alloc = function(abi.ExportAlloc, "(i32) -> i32")
	if find(exportInit) != nil {
		how.Init = function(exportInit, "()")
	} else if find("_start") != nil {
		err = fmt.Errorf("it is a command, with _start and no %s; build it as a library (in Go, -buildmode=c-shared)", exportInit)
	}
	return how, err
}

func versionError(exports []wasm.Export) error {
	for _, e := range exports {
		if strings.HasPrefix(e.Name, abi.VersionPrefix) {
			return fmt.Errorf("it is written for %q, and this version of wasmapprove knows only %s", e.Name, abi.ExportVersion)
		}
	}
	return fmt.Errorf("it does not export %s", abi.ExportVersion)
}
