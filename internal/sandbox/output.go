package sandbox

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

// tailBytes is how much of a stream is searched for why the command failed.
const tailBytes = 64 << 10

// Watch has c write to stdout and stderr, and returns what to call once it has
// ended. That gives the end of what it wrote, and an error if some of that could
// not be passed on. A terminal on stdout is left alone, since programs act
// differently without one.
func (c *Command) Watch(stdout, stderr *os.File) (output func() (string, error)) {
	out, errs := &tail{w: stdout}, &tail{w: stderr}
	switch c.Stderr = errs; {
	case term.IsTerminal(stdout):
		c.Stdout = stdout
	case sameFile(stdout, stderr):
		c.Stdout = errs // one pipe keeps their order
	default:
		c.Stdout = out
	}
	// A reader that goes away is to stop the command, not this process.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	return func() (string, error) {
		signal.Stop(broken)
		return string(out.end) + "\n" + string(errs.end), errors.Join(out.err, errs.err)
	}
}

// Offline reports whether output complains as programs do that have no network.
func Offline(output string) bool {
	output = strings.ToLower(output)
	signs := []string{"network is unreachable", "could not resolve host", "failure in name resolution", "enetunreach", "eai_again"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}

func sameFile(a, b *os.File) bool {
	x, _ := a.Stat()
	y, _ := b.Stat()
	return os.SameFile(x, y)
}

// A tail passes writes on, and keeps the end of them.
type tail struct {
	w   io.Writer
	end []byte
	err error
}

func (t *tail) Write(p []byte) (int, error) {
	if t.end = append(t.end, p...); len(t.end) > 2*tailBytes {
		t.end = append(t.end[:0], t.end[len(t.end)-tailBytes:]...)
	}
	n, err := t.w.Write(p)
	if !errors.Is(err, syscall.EPIPE) {
		t.err = err
	}
	return n, err
}
