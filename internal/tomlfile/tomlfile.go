// Package tomlfile reads TOML files, with errors that say where and what to do,
// and edits their tables in place.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/wasmapprove/wasmapprove/internal/spell"
)

const bom = "\ufeff"

// A Mode says what to do about a key that the target has no field for.
type Mode bool

// The modes.
const (
	Strict  Mode = true // it is an error, with a suggestion
	Lenient Mode = false
)

// Read decodes the file at path into v.
func Read(path string, v any, mode Mode) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return Decode(path, text, v, mode)
}

// Decode decodes text into v. Errors start with name, line and column.
func Decode(name string, text []byte, v any, mode Mode) error {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s: the file is not UTF-8 text: save it as UTF-8", name)
	}
	text = bytes.TrimPrefix(text, []byte(bom))
	d := toml.NewDecoder(bytes.NewReader(text))
	if mode == Strict {
		d.DisallowUnknownFields()
	}
	err := d.Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		e := &unknown.Errors[0]
		key := strings.Join(e.Key(), ".")
		return at(name, e, unknownKey(key, nearKey(key, reflect.TypeOf(v))))
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		return at(name, e, explain(e, text, reflect.TypeOf(v)))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if mode == Strict {
		return checkCase(name, text, reflect.TypeOf(v))
	}
	return nil
}

// checkCase refuses a key that the library took for a field's in another case.
func checkCase(name string, text []byte, target reflect.Type) error {
	d, err := Edit(name, text)
	for _, k := range keys(target, "") {
		path := strings.Split(k.name, ".")
		table, _ := d.Get(path[:len(path)-1]...).(map[string]any)
		for _, written := range slices.Sorted(maps.Keys(table)) {
			if written != leaf(k.name) && strings.EqualFold(written, leaf(k.name)) {
				return fmt.Errorf("%s: %s", name, unknownKey(written, "did you mean "+k.name+"?"))
			}
		}
	}
	return err
}

func at(name string, e *toml.DecodeError, problem string) error {
	line, col := e.Position()
	return fmt.Errorf("%s:%d:%d: %s", name, line, col, problem)
}

// explain says what is wrong in the user's terms, where the library uses Go's.
func explain(e *toml.DecodeError, text []byte, target reflect.Type) string {
	problem := strings.TrimPrefix(e.Error(), "toml: ")
	if strings.HasPrefix(problem, "cannot ") || strings.Contains(problem, "cannot be stored") {
		for _, k := range slices.Backward(keys(target, "")) {
			if strings.HasPrefix(strings.Join(e.Key(), ".")+".", k.name+".") {
				return k.name + " must be " + describe(k.kind)
			}
		}
	}
	// It names only the first byte, or nothing, of a character that may look like a space or a quote.
	if r := runeAt(e, text); r >= utf8.RuneSelf && (strings.Contains(problem, "U+00") || strings.Contains(problem, "expected")) {
		return fmt.Sprintf("unexpected character %#U", r)
	}
	if strings.Contains(problem, "escape") {
		return problem + "\n  hint: write a path in 'single quotes', or with forward slashes"
	}
	return problem
}

func runeAt(e *toml.DecodeError, text []byte) rune {
	line, col := e.Position()
	for range line - 1 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	r, _ := utf8.DecodeRune(text[min(col-1, len(text)):])
	return r
}

func describe(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list of strings"
	case reflect.Struct, reflect.Map:
		return "a table"
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		return "a whole number, not negative or huge"
	}
	return "a whole number"
}

func unknownKey(name, hint string) string {
	return fmt.Sprintf("unknown key %q\n  hint: %s", name, hint)
}

// nearKey returns a hint at the key that name was meant to be.
func nearKey(name string, target reflect.Type) string {
	var known []string
	for _, k := range keys(target, "") {
		known = append(known, k.name)
	}
	hint := spell.Suggest(name, known...)
	if i := slices.IndexFunc(known, func(k string) bool { return leaf(k) == leaf(name) }); i >= 0 {
		hint = "did you mean " + known[i] + "? A key belongs to the last [table] above it"
	}
	if hint == "" {
		hint = "the keys are " + strings.Join(known, ", ")
	}
	return hint
}

func leaf(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

type key struct {
	name string // dotted
	kind reflect.Kind
}

// keys returns the keys of a struct, and those of the tables within it.
func keys(t reflect.Type, prefix string) (all []key) {
	if t = indirect(t); t.Kind() != reflect.Struct {
		return nil
	}
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("toml"); name != "" {
			all = append(all, key{prefix + name, indirect(f.Type).Kind()})
			all = append(all, keys(f.Type, prefix+name+".")...)
		}
	}
	return all
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// KeysSet returns the keys of those fields of a struct that are not zero.
func KeysSet(v any) (set []string) {
	for field, value := range reflect.ValueOf(v).Fields() {
		if !value.IsZero() {
			set = append(set, field.Tag.Get("toml"))
		}
	}
	return set
}
