package term

import (
	"bufio"
	"fmt"
	"io"
	"os"

	xterm "golang.org/x/term"
)

// A Style is a colour or a weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Cyan   Style = "36"
)

// Styled is an argument to [Printer.Printf] that has a style.
type Styled struct {
	value  any
	style  Style
	colour bool
}

// Of gives v the style s.
func (s Style) Of(v any) Styled { return Styled{value: v, style: s} }

// Format implements [fmt.Formatter]. A width counts only the text.
func (s Styled) Format(f fmt.State, verb rune) {
	text, whole := s.value.(string)
	_, padded := f.Width()
	if _, cut := f.Precision(); !whole || padded || cut || verb != 's' {
		text = fmt.Sprintf(fmt.FormatString(f, verb), s.value)
	}
	if text = Escape(text); s.colour && s.style != Plain && text != "" {
		text = "\x1b[" + string(s.style) + "m" + text + "\x1b[0m"
	}
	_, _ = io.WriteString(f, text)
}

// A Printer writes escaped text, in colour where that is wanted. It buffers:
// call [Printer.Flush] at the end, and before waiting for an answer.
type Printer struct {
	w      *bufio.Writer
	colour bool
}

// NewPrinter returns a printer that uses colour if w is a terminal or
// CLICOLOR_FORCE is set, but never if NO_COLOR is set or TERM is "dumb".
func NewPrinter(w io.Writer) *Printer {
	force := os.Getenv("CLICOLOR_FORCE")
	colour := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" &&
		(force != "" && force != "0" || IsTerminal(w))
	return &Printer{w: bufio.NewWriter(w), colour: colour}
}

// IsTerminal reports whether stream, a reader or a writer, is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd()))
}

// Printf is [fmt.Printf] with each argument escaped. Only format is trusted.
func (p *Printer) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int:
			safe[i] = arg // it may be the width of a %*s
		case Styled:
			safe[i] = Styled{arg.value, arg.style, p.colour}
		default:
			safe[i] = Plain.Of(arg)
		}
	}
	fmt.Fprintf(p.w, format, safe...)
}

// Flush writes what is buffered, and reports the first error of any write.
func (p *Printer) Flush() error { return p.w.Flush() }
