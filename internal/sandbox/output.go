package sandbox

import (
	"io"
	"os"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

// tailBytes is how much of a stream is searched for why the command failed.
const tailBytes = 64 << 10

// Watch has c write to stdout and stderr, and returns a function that gives the
// end of what it wrote, once it has ended. A terminal on stdout is left alone,
// since programs act differently without one.
func (c *Command) Watch(stdout, stderr *os.File) (output func() string) {
	out, errs := &tail{w: stdout}, &tail{w: stderr}
	switch c.Stderr = errs; {
	case term.IsTerminal(stdout):
		c.Stdout = stdout
	case sameFile(stdout, stderr):
		c.Stdout = errs // one pipe keeps their order
	default:
		c.Stdout = out
	}
	return func() string { return string(out.end) + "\n" + string(errs.end) }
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
}

func (t *tail) Write(p []byte) (int, error) {
	if t.end = append(t.end, p...); len(t.end) > 2*tailBytes {
		t.end = append(t.end[:0], t.end[len(t.end)-tailBytes:]...)
	}
	return t.w.Write(p)
}
