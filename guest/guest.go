// Package guest is the SDK for hooks written in Go.
//
// A hook is one function, which [Handle] registers:
//
//	func init() { guest.Handle(check) }
//	func main() {}
//
//	func check(in *guest.Input) guest.Output {
//		for r := range guest.Commands(in, "terraform", "apply") {
//			return guest.Deny("Apply from CI, not from " + r.Dir.Text)
//		}
//		return guest.Output{} // no opinion
//	}
//
// Test it like any function, with package guesttest to make inputs, and build it
// with the stock toolchain:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -ldflags=-s -o hook.wasm .
//
// Package initialization runs once, and every call starts from the state that it
// left. A hook sees a fixed clock, the same random numbers each time, and no
// files, environment or network. If it panics, exits, sleeps or prints to
// standard output, the action is denied; standard error is shown with the denial.
package guest

import (
	"iter"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Input is what a hook is asked.
type Input = abi.HookInput

// Output is what a hook answers. The zero value is no opinion.
type Output = abi.HookOutput

// Allow approves the whole action, unless another hook denies it.
func Allow() Output { return Output{Decision: abi.HookAllow} }

// Deny refuses the action. The agent is shown the message.
func Deny(message string) Output { return Output{Decision: abi.HookDeny, Message: message} }

// hook is the function behind the module's exports, which have no other way to
// reach it.
var hook func(*Input) Output

// Handle makes f the hook of this module. Call it from an init function: main
// does not run.
func Handle(f func(*Input) Output) {
	hook = f
	if runtime.GOARCH == "wasm" {
		reserveHeap()
	}
}

// reserveHeap leaves free room in the heap for an ordinary call. A call that has
// to grow memory is slower, since the host cannot use that instance again.
func reserveHeap() {
	room := make([]byte, 256<<10)
	runtime.KeepAlive(&room)
	runtime.GC()
}

// Commands yields each reading of a command whose program and subcommands start
// with words, wherever in the script it is and whatever options come between.
// One command may have several readings: as written, by its base name, and
// without a wrapper such as sudo.
func Commands(in *Input, words ...string) iter.Seq[*abi.Reading] {
	is := func(w abi.Word, text string) bool { return !w.Glob && w.Text == text }
	return func(yield func(*abi.Reading) bool) {
		for i := range in.Facts.Readings {
			r := &in.Facts.Readings[i]
			if len(r.Words) >= max(len(words), 1) && slices.EqualFunc(r.Words[:len(words)], words, is) && !yield(r) {
				return
			}
		}
	}
}

// Field returns the text at a dotted path in the tool's input, such as "command"
// or "issue.labels.0", or "" if there is none.
func Field(in *Input, path string) string { return gjson.GetBytes(in.ToolInput, path).String() }

// Option returns the values that a command gives an option, under any of the
// names, in order.
func Option(r *abi.Reading, names ...string) (values []abi.Word) {
	for _, flag := range r.Flags {
		if name, value, ok := strings.Cut(flag.Text, "="); ok && slices.Contains(names, name) {
			values = append(values, abi.Word{Text: value, Glob: flag.Glob})
		}
	}
	return values
}
