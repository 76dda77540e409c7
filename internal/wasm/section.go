package wasm

import (
	"bytes"
	"errors"
)

// ErrHeader says that some bytes do not start as a module does.
var ErrHeader = errors.New("not a WebAssembly module")

// A Section is one section of a module.
type Section struct {
	Start, End int    // its place in the module, header included
	Name       string // of a custom section; otherwise empty
	Body       []byte // what follows the header and the name

	id byte
}

// maxSections leaves room for the custom sections of any toolchain or bundle.
const maxSections = 4096

// Sections splits a module into its sections. It copies nothing but their names.
func Sections(module []byte) ([]Section, error) {
	if !bytes.HasPrefix(module, []byte(Header)) {
		return nil, ErrHeader
	}
	sections := make([]Section, 0, 12)
	r := reader{buf: module, pos: len(Header)}
	for r.left() > 0 {
		s := Section{Start: r.pos}
		s.id = r.byte()
		body := reader{buf: r.sized()}
		if s.id == sectionCustom {
			s.Name = string(body.sized())
		}
		s.Body, s.End = body.bytes(body.left()), r.pos
		r.fail(body.err)
		if sections = append(sections, s); len(sections) > maxSections {
			r.failf("more than %d sections", maxSections)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return sections, nil
}

// AppendCustom appends a custom section to a module.
func AppendCustom(module []byte, name string, body []byte) []byte {
	return append(AppendCustomHeader(module, name, len(body)), body...)
}

// AppendCustomHeader appends all of a custom section but its body, of size bytes.
func AppendCustomHeader(module []byte, name string, size int) []byte {
	label := appendSized(nil, name)
	return append(appendUint(append(module, sectionCustom), len(label)+size), label...)
}
