// Package jsonc edits JSON that may have comments and trailing commas, and
// leaves every byte that it is not asked to change where it was. Removing what
// was appended gives back the very text, unless its container was empty.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

const (
	bom   = "\ufeff"
	space = " \t\r\n"

	// maxContainers bounds the parser's recursion.
	maxContainers = 100_000
)

// A Doc is a text, and what it means.
type Doc struct {
	bom  bool
	text []byte
	root hujson.Value
}

// A Path leads from the root to a value, by keys and decimal indexes. Of two
// members with one key it means the last, as in JavaScript.
type Path []string

// Empty is the text that stands in for a blank one.
const Empty = "{}\n"

// Blank reports whether text has nothing but white space.
func Blank(text []byte) bool { return len(bytes.Trim(text, bom+space)) == 0 }

// ParseObject parses the text of a file, which may be blank or start with a byte
// order mark. Errors start with the file's name.
func ParseObject(name string, text []byte) (*Doc, error) {
	if Blank(text) {
		text = []byte(Empty)
	}
	d, err := parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case d.root.Value.Kind() != '{':
		return nil, fmt.Errorf("%s: the file is not a JSON object", name)
	}
	return d, nil
}

func parse(text []byte) (*Doc, error) {
	d := new(Doc)
	text, d.bom = bytes.CutPrefix(text, []byte(bom))
	switch {
	case !utf8.Valid(text):
		return nil, errors.New("the file is not UTF-8 text: save it as UTF-8")
	case bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxContainers:
		return nil, fmt.Errorf("the file is too large for settings: it is over the limit of %d opening brackets", maxContainers)
	}
	return d, d.set(text)
}

func (d *Doc) set(text []byte) (err error) {
	d.text = text
	d.root, err = hujson.Parse(append(slices.Clip(text), '\n')) // a last comment may lack its own
	if err != nil {
		return errors.New(string(bytes.TrimPrefix([]byte(err.Error()), []byte("hujson: "))))
	}
	return nil
}

// Bytes returns the text.
func (d *Doc) Bytes() []byte {
	if d.bom {
		return append([]byte(bom), d.text...)
	}
	return d.text
}

// Extras are what a text may have that plain JSON does not.
type Extras struct{ BOM, Comments, TrailingCommas bool }

// Extras returns those that d has.
func (d *Doc) Extras() Extras {
	e := Extras{BOM: d.bom}
	note := func(extra hujson.Extra) { e.Comments = e.Comments || !extra.IsStandard() }
	for v := range d.root.All() {
		note(v.BeforeExtra)
		note(v.AfterExtra)
		switch c := v.Value.(type) {
		case *hujson.Object:
			note(c.AfterExtra)
		case *hujson.Array:
			note(c.AfterExtra)
		}
		if items := itemsOf(v); len(items) > 0 && d.comma(items[len(items)-1]) >= 0 {
			e.TrailingCommas = true
		}
	}
	return e
}

// Get returns the value at path.
func (d *Doc) Get(path ...string) gjson.Result {
	v := d.find(path)
	if v == nil {
		return gjson.Result{}
	}
	plain := v.Clone()
	plain.Minimize()
	return gjson.ParseBytes(plain.Pack())
}

// Text returns the value at path as it is written.
func (d *Doc) Text(path Path) string {
	v := d.find(path)
	return string(d.text[v.StartOffset:v.EndOffset])
}

func (d *Doc) find(path Path) *hujson.Value {
	v := &d.root
	for _, step := range path {
		items := itemsOf(v)
		i := indexOf(items, step)
		if i < 0 {
			return nil
		}
		v = items[i].value
	}
	return v
}

// An item is a member of an object or an element of an array.
type item struct {
	step         string
	first, value *hujson.Value // the same in an array
}

func itemsOf(v *hujson.Value) (items []item) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			items = append(items, item{m.Name.Value.(hujson.Literal).String(), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{strconv.Itoa(i), &c.Elements[i], &c.Elements[i]})
		}
	}
	return items
}

func indexOf(items []item, step string) int {
	for i, it := range slices.Backward(items) {
		if it.step == step {
			return i
		}
	}
	return -1
}

// comma returns the offset of the comma after it, or -1.
func (d *Doc) comma(it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// Append adds value, which is JSON, to the object or array at path, in the style
// of the text around it. An array has no use for key.
func (d *Doc) Append(path Path, key string, value []byte) error {
	v := d.find(path)
	items := itemsOf(v)
	end := len(bytes.TrimRight(d.text[:v.EndOffset-1], space))
	added, err := d.format(v, items, key, value)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		if bytes.Contains(added, []byte("\n")) && !bytes.Contains(d.text[end:v.EndOffset], []byte("\n")) {
			added = slices.Concat(added, d.newline(), d.indentAt(v.StartOffset))
		}
		return d.set(slices.Concat(d.text[:end], added, d.text[end:]))
	}
	last := items[len(items)-1]
	if d.comma(last) >= 0 {
		return d.set(slices.Concat(d.text[:end], added, []byte(","), d.text[end:]))
	}
	at := last.value.EndOffset
	return d.set(slices.Concat(d.text[:at], []byte(","), d.text[at:end], added, d.text[end:]))
}

// format returns a new item of v, with the space before it.
func (d *Doc) format(v *hujson.Value, items []item, key string, value []byte) ([]byte, error) {
	var b bytes.Buffer
	colon, layout := ":", func() error { return json.Compact(&b, value) }
	if len(items) == 0 || bytes.Contains(d.text[v.StartOffset:v.EndOffset], []byte("\n")) {
		indent := slices.Concat(d.indentAt(v.StartOffset), d.indentUnit())
		b.WriteByte('\n')
		b.Write(indent)
		colon, layout = ": ", func() error { return json.Indent(&b, value, string(indent), string(d.indentUnit())) }
	}
	if v.Value.Kind() == '{' {
		b.Write(hujson.String(key))
		b.WriteString(colon)
	}
	err := layout()
	return bytes.ReplaceAll(b.Bytes(), []byte("\n"), d.newline()), err
}

func (d *Doc) newline() []byte {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return []byte("\r\n")
	}
	return []byte("\n")
}

// indentAt returns the indentation of the line that has an offset.
func (d *Doc) indentAt(offset int) []byte {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
}

func (d *Doc) indentUnit() []byte {
	if items := itemsOf(&d.root); len(items) > 0 {
		if indent := d.indentAt(items[0].first.StartOffset); len(indent) > 0 {
			return indent
		}
	}
	return []byte("  ")
}

// Remove removes the member or element at path. Comments beside it stay.
func (d *Doc) Remove(path Path) error {
	items := itemsOf(d.find(path[:len(path)-1]))
	i := indexOf(items, path[len(path)-1])
	it := items[i]
	start, end := it.first.StartOffset, it.value.EndOffset
	before, after := d.text[:start], d.text[end:]
	comma := d.comma(it)
	if comma >= 0 {
		after = slices.Concat(d.text[end:comma], d.text[comma+1:])
	}
	// The space before it goes too, unless that is all that ends a comment.
	restOfLine, _, _ := bytes.Cut(after, []byte("\n"))
	if !bytes.Contains(it.first.BeforeExtra, []byte("//")) || len(bytes.Trim(restOfLine, space)) == 0 {
		before = bytes.TrimRight(before, space)
	}
	if comma < 0 && i > 0 {
		comma = d.comma(items[i-1])
		before = slices.Concat(before[:comma], before[comma+1:])
	}
	return d.set(slices.Concat(before, after))
}

// Replace puts text in the place of the value at path.
func (d *Doc) Replace(path Path, text string) error {
	v := d.find(path)
	return d.set(slices.Concat(d.text[:v.StartOffset], []byte(text), d.text[v.EndOffset:]))
}
