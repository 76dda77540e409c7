package sources

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/rules"
)

// A request is the first frame that a child reads. Four follow for each entry,
// or with Native one: the hook module to precompile into that directory.
type request struct {
	Name    string
	Version uint64
	Test    bool
	Limits  limits
	Native  string
}

// A response is the first frame that a child writes. The second is the bundle.
type response struct {
	Error           *CompileError
	Rules, Examples int
	Files           []rules.File
	Findings        []rules.Finding
}

func (s *Set) compileInChild(ctx context.Context, opts compile.Options, lim limits) (*compile.Result, error) {
	out, err := runChild(ctx, s.request(opts, lim), lim)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.describe(), err)
	}
	var r response
	frames := splitFrames(out)
	if len(frames) != 2 || json.Unmarshal(frames[0], &r) != nil {
		return nil, fmt.Errorf("%s: the compiler's answer is incomplete", s.describe())
	}
	if r.Error != nil {
		return nil, r.Error
	}
	return &compile.Result{Bundle: frames[1], Rules: r.Rules, Examples: r.Examples, Files: r.Files, Findings: r.Findings}, nil
}

func (s *Set) request(opts compile.Options, lim limits) *bytes.Buffer {
	header, _ := json.Marshal(request{Name: opts.Name, Version: opts.Version, Test: opts.Test, Limits: lim})
	buf := bytes.NewBuffer(make([]byte, 0, s.size+4096))
	writeFrames(buf, header)
	for _, e := range s.entries {
		writeFrames(buf, []byte(e.builtin), []byte(e.file.Dir), []byte(e.file.Name), e.file.Text)
	}
	return buf
}

// describe names the files of s, for a fault that cannot be laid at one line.
func (s *Set) describe() string {
	const most = 3
	paths := s.Paths()
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// runChild starts this program again, gives it input and returns its output.
func runChild(ctx context.Context, input *bytes.Buffer, lim limits) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, lim.Time, fmt.Errorf("%w: the limit is %v", errTime, lim.Time))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var out, lastWords bytes.Buffer
	cmd := exec.CommandContext(ctx, self, childFlag)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &out, &lastWords
	if err = cmd.Start(); err == nil {
		go lim.watchChild(ctx, cmd.Process.Pid, stop)
		err = cmd.Wait()
	}
	if err == nil {
		return out.Bytes(), nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		exit.Stderr = lastWords.Bytes()
		return nil, causeOfDeath(exit, lim)
	}
	return nil, fmt.Errorf("cannot start the compiler: %w", err)
}

// causeOfDeath reads a child's last words. The Go runtime has no other way to
// report a fatal error.
func causeOfDeath(exit *exec.ExitError, lim limits) error {
	said := func(words string) bool { return bytes.Contains(exit.Stderr, []byte(words)) }
	line, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
	if limit, ok := bytes.CutPrefix(line, []byte(errRunning.Error())); ok {
		return fmt.Errorf("%w%s", errRunning, limit)
	}
	switch {
	// At a limit of the system's, the runtime may also fail to get a thread's stack, or
	// fault on memory of its own. A fault in Go code is a panic, which says so first.
	case said(outOfMemory), said("cannot allocate memory"), said("pthread_create failed"), said("failed to create new OS thread"),
		said("SIGSEGV") && !said("panic:"):
		return lim.tooMuchMemory()
	case said("stack overflow"):
		return errDepth
	case len(exit.Stderr) == 0 && !exit.Exited():
		return fmt.Errorf("the system stopped the compiler (%w), perhaps for want of memory", exit)
	}
	return fmt.Errorf("the compiler failed (%w): %s", exit, line)
}
