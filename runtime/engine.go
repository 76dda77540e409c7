package runtime

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// An Engine runs WebAssembly. It needs no limits of its own: it is only given
// programs that have been scanned and that meter themselves.
type Engine interface {
	// Compile validates a program and prepares it to run.
	Compile(p *Program) (Code, error)
}

// A Program is a module as an engine gets it. It exports [MemoryExport] and each
// [Entry], and has no start function.
type Program struct {
	Binary []byte // which must not be changed

	// Imports has the type of each function that the program imports. The i-th
	// comes from [HostModule], and its name is i in decimal.
	Imports []Signature

	// Hook says that the program is a hook, and not a rule module.
	Hook bool

	// Tangle is the largest product of branches and variables in one function.
	// An optimizing compiler may need time and memory in proportion to it.
	Tangle int64
}

// The names that a program links by.
const (
	HostModule   = wasm.HostModule
	MemoryExport = wasm.MemoryExport
)

// A Signature is the type of an imported function. Its Params are i32 or i64,
// and its Result is i32 or zero for none. A type is its byte in a module: 0x7f for
// i32, and 0x7e for i64.
type Signature = wasm.Signature

// An Entry is a function that a program exports, under the name that its String
// method returns. Its type is (i64, i64) -> i64.
type Entry = wasm.Entry

// Entries is the number of entries. They count from zero.
const Entries = wasm.Entries

// Code is a compiled program. It is safe for concurrent use.
type Code interface {
	// Instantiate returns a new instance, whose imports call host.
	Instantiate(host Host) (Instance, error)

	// Close is called once all instances are closed.
	Close() error
}

// Provisional is code that was quick to prepare but is slow to run. A [Module]
// replaces it once the work done would have paid for better.
type Provisional interface {
	Code

	// BreakEven returns the fuel that takes as long to spend as Optimize takes.
	BreakEven() int64

	// Optimize returns faster code for the same program.
	Optimize() (Code, error)
}

// A Host serves the import with the given index. The high half of an i32
// argument is ignored. An error must end the running call, as a trap does.
type Host func(index int, args []uint64) (uint32, error)

// An Instance is running code, with its memory. It is used by one goroutine at a
// time, and a [Host] may use its memory during a call.
type Instance interface {
	// Call calls an entry. The error of a trap is one line that says what it was.
	// The instance can still be called afterwards.
	Call(e Entry, a, b uint64) (uint64, error)

	// Size returns the size of memory, in bytes.
	Size() int

	// Read and Write copy from and to memory. The caller has checked the bounds.
	Read(dst []byte, offset int)
	Write(offset int, src []byte)

	Close() error
}
