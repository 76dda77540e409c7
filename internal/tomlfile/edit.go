package tomlfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Doc is a TOML text whose [tables] can be edited. All other bytes stay, and
// removing a table that was added gives back the very text.
type Doc struct {
	name   string
	text   []byte
	values map[string]any
}

// Edit parses text, for the file with the given name.
func Edit(name string, text []byte) (*Doc, error) {
	d := &Doc{name: name}
	return d, d.set(text)
}

// set refuses an edit that would break the file, as a table does that is already
// defined inline.
func (d *Doc) set(text []byte) error {
	var values map[string]any
	if err := Decode(d.name, text, &values, Lenient); err != nil {
		return err
	}
	d.text, d.values = text, values
	return nil
}

// Bytes returns the text.
func (d *Doc) Bytes() []byte { return d.text }

// Get returns the value of a key, or nil.
func (d *Doc) Get(key ...string) any {
	var value any = d.values
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// SetTable makes the table with a key the last of the text, with one string in it.
// All but the last name of key are bare, as is name.
func (d *Doc) SetTable(key []string, name, value string) error {
	if err := d.RemoveTable(key); err != nil {
		return err
	}
	last := len(key) - 1
	for i := 1; i <= last; i++ {
		if _, isList := d.Get(key[:i]...).([]any); isList { // the table would land in its last element
			return fmt.Errorf("%s: %s is a list, not a table", d.name, strings.Join(key[:i], "."))
		}
	}
	table := fmt.Sprintf("[%s.%s]\n%s = %s", strings.Join(key[:last], "."), quote(key[last]), name, quote(value))
	switch text := bytes.TrimPrefix(d.text, []byte(bom)); {
	case len(text) == 0:
		table += "\n"
	case bytes.HasSuffix(text, []byte("\n")):
		table = "\n" + table + "\n"
	default:
		table = "\n\n" + table
	}
	if bytes.Contains(d.text, []byte("\r\n")) {
		table = strings.ReplaceAll(table, "\n", "\r\n")
	}
	return d.set(slices.Concat(d.text, []byte(table)))
}

func quote(s string) []byte { return abi.AppendString(nil, s) }

// RemoveTable removes the [table] with a key, if there is one, and a blank line
// before it.
func (d *Doc) RemoveTable(key []string) error {
	name, end, ok := d.find(key)
	if !ok {
		return nil
	}
	before := d.text[:bytes.LastIndexByte(d.text[:name.Offset], '\n')+1]
	if len(before) == 0 && bytes.HasPrefix(d.text, []byte(bom)) {
		before = []byte(bom)
	}
	if shorter := trimNewline(before); bytes.HasSuffix(shorter, []byte("\n")) || len(bytes.TrimPrefix(shorter, []byte(bom))) == 0 {
		before = shorter
	}
	_, after, ended := bytes.Cut(d.text[end:], []byte("\n"))
	if !ended {
		before = trimNewline(before)
	}
	return d.set(slices.Concat(before, after))
}

func trimNewline(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

// RenameTable changes the last name in the key of a [table], if there is one. It
// takes the place of any that has the new key.
func (d *Doc) RenameTable(key []string, name string) error {
	last := len(key) - 1
	if _, _, ok := d.find(key); !ok || key[last] == name {
		return nil
	}
	if err := d.RemoveTable(append(key[:last:last], name)); err != nil {
		return err
	}
	old, _, _ := d.find(key)
	return d.set(slices.Concat(d.text[:old.Offset], quote(name), d.text[old.Offset+old.Length:]))
}

// find returns where a table's header has its last name, and an offset in the
// table's last line.
func (d *Doc) find(key []string) (name unstable.Range, end uint32, found bool) {
	text := bytes.TrimPrefix(d.text, []byte(bom))
	skipped := uint32(len(d.text) - len(text))
	var p unstable.Parser
	for p.Reset(text); p.NextExpression(); {
		e := p.Expression()
		switch {
		case e.Kind == unstable.KeyValue:
			end = e.Raw.Offset + e.Raw.Length
		case found:
			return name, end + skipped, true
		default:
			var names []string
			for it := e.Key(); it.Next(); {
				names, name = append(names, string(it.Node().Data)), it.Node().Raw
			}
			found, end = e.Kind == unstable.Table && slices.Equal(names, key), name.Offset
			name.Offset += skipped
		}
	}
	return name, end + skipped, found
}
