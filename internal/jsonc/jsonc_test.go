package jsonc

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	d, err := ParseObject("x.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

var appended = map[string]string{
	"{}":                             "{\n  \"k\": [\n    1\n  ]\n}",
	`{"a":1}`:                        `{"a":1,"k":[1]}`,
	`{"a":1,}`:                       `{"a":1,"k":[1],}`,
	"{\n\t\"a\": 1 // one\n}\n":      "{\n\t\"a\": 1, // one\n\t\"k\": [\n\t\t1\n\t]\n}\n",
	"\ufeff{\r\n \"a\": 1\r\n} // z": "\ufeff{\r\n \"a\": 1,\r\n \"k\": [\r\n  1\r\n ]\r\n} // z",
}

func TestAppendKeepsTheStyle(t *testing.T) {
	for text, want := range appended {
		d := mustParse(t, text)
		if err := d.Append(nil, "k", []byte("[1]")); err != nil || string(d.Bytes()) != want {
			t.Errorf("%q: got %q, %v; want %q", text, d.Bytes(), err, want)
		}
	}
}

func TestRemoveKeepsTheComments(t *testing.T) {
	for text, want := range map[string]string{
		`{"k":1,"a":2}`:                         `{"a":2}`,
		`{"k":1,"k":2}`:                         `{"k":1}`,
		"{\"a\":1, // one\n\"k\":2}":            "{\"a\":1 // one\n}",
		"{/*x*/\"k\":1 /*y*/, /*z*/ \"a\":2\n}": "{/*x*/ /*y*/ /*z*/ \"a\":2\n}",
	} {
		d := mustParse(t, text)
		if err := d.Remove(Path{"k"}); err != nil || string(d.Bytes()) != want {
			t.Errorf("%q: got %q, %v; want %q", text, d.Bytes(), err, want)
		}
	}
}

func TestExtras(t *testing.T) {
	for text, want := range map[string]Extras{
		`{"a":["//",","] }`: {},
		"\ufeff{}":          {BOM: true},
		"{} // z":           {Comments: true},
		`{"a":[/**/]}`:      {Comments: true},
		`{"a":[1 ,]}`:       {TrailingCommas: true},
		`{"a"/**/:1,}`:      {Comments: true, TrailingCommas: true},
	} {
		if got := mustParse(t, text).Extras(); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestParseObjectNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\" 1}":              "x.json: line 2, column 7",
		"[]":                         "not a JSON object",
		"\xff\xfe{\x00":              "not UTF-8",
		strings.Repeat("[", 1000000): "too large",
	} {
		if _, err := ParseObject("x.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for text := range appended {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseObject("x.json", []byte(text))
		if err != nil || d.Get().Raw == "{}" {
			return
		}
		meaning := d.Get().Raw
		if plain := d.Extras() == (Extras{}); plain != json.Valid([]byte(text)) && len(text) < 10_000 {
			t.Fatalf("got %+v", d.Extras())
		}
		if err := d.Append(nil, "new", []byte(`{"a":[1]}`)); err != nil || d.Get().Raw != meaning[:len(meaning)-1]+`,"new":{"a":[1]}}` {
			t.Fatalf("Append gave %q, %v", d.Bytes(), err)
		}
		if err := d.Remove(Path{"new"}); err != nil || string(d.Bytes()) != text {
			t.Fatalf("Remove gave %q, %v", d.Bytes(), err)
		}
		for n := len(itemsOf(&d.root)); n > 0; n-- {
			key := itemsOf(&d.root)[n/2].step
			i := indexOf(itemsOf(&d.root), key)
			want := slices.Delete(members(d), i, i+1)
			if err := d.Remove(Path{key}); err != nil || !slices.Equal(members(d), want) {
				t.Fatalf("removing %q gave %q, %v", key, d.Bytes(), err)
			}
		}
	})
}

func members(d *Doc) (all []string) {
	for key, value := range d.Get().ForEach {
		all = append(all, key.Raw+value.Raw)
	}
	return all
}
