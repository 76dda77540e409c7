package sources

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	_ "github.com/wasmapprove/wasmapprove/internal/sources/quiet" // for parent and child alike
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// childFlag is a child's one argument. It looks like a flag so that a program
// that forgot [ServeChild] refuses it instead of starting over.
const childFlag = "--internal-compile"

// ServeChild returns at once, unless this process was started to compile for
// its parent. Then it does so and exits. Call it at the top of main, and of
// TestMain where tests compile files.
func ServeChild() {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	oneshot.CollectFrom(192) // most compiles end before that
	if err := serve(os.Stdin, os.Stdout); err != nil {
		die(err)
	}
	os.Exit(0)
}

func die(reason any) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(1)
}

func serve(in io.Reader, out io.Writer) error {
	input, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	var req request
	frames := splitFrames(input)
	if len(frames) == 0 || json.Unmarshal(frames[0], &req) != nil || req.Native == "" && len(frames)%4 != 1 {
		return errors.New("malformed request")
	}
	p := req.Limits.impose()
	if req.Native != "" {
		return wazero.Precompile(req.Native, frames[len(frames)-1])
	}
	var s Set
	for f := range slices.Chunk(frames[1:], 4) {
		e := fileEntry(string(f[1]), string(f[2]), f[3])
		e.builtin, e.file.Root = string(f[0]), countedRoot{e.file.Root, &p.loaded}
		s.entries = append(s.entries, e)
	}
	return respond(out, &s, compile.Options{Name: req.Name, Version: req.Version, Test: req.Test, AfterRun: func() { p.ran.Store(true) }})
}

func respond(out io.Writer, s *Set, opts compile.Options) error {
	var r response
	var bundle []byte
	if result, err := s.compile(opts); err != nil {
		r.Error, _ = errors.AsType[*CompileError](err)
	} else {
		r = response{nil, result.Rules, result.Examples, result.Files, result.Findings}
		bundle = result.Bundle
	}
	header, err := json.Marshal(r)
	writeFrames(out, header, bundle)
	return err
}
