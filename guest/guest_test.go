package guest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

// fill gives every field a value of its own, so that a new one is tested too.
func fill(v reflect.Value, n *int) {
	*n++
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, n)
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes(fmt.Appendf(nil, `{"a":["]}",%d]}`, *n))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), n)
		}
	case reflect.String:
		v.SetString(fmt.Sprintf("\"\\\n\x00é😀]} %d", *n))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(int64(*n))
	}
}

func TestInputArrivesWhole(t *testing.T) {
	want := new(Input)
	fill(reflect.ValueOf(want).Elem(), new(int))
	want.Facts.Readings[0].Argv[0].Glob = false
	text := want.AppendJSON(nil)
	if got := decodeInput(string(text)); !reflect.DeepEqual(got, want) || !json.Valid(text) {
		t.Errorf("%s\ngot  %+v\nwant %+v", text, got, want)
	}
}

func TestAnswer(t *testing.T) {
	for want, out := range map[string]Output{
		`{}`:                   {},
		`{"decision":"allow"}`: Allow(),
		`{"decision":"deny"}`:  Deny(""),
		`{"decision":"deny","message":"\"no\"\n"}`: Deny("\"no\"\n"),
	} {
		Handle(func(*Input) Output { return out })
		if got := answer("{}"); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHelpers(t *testing.T) {
	words := func(texts ...string) (list []abi.Word) {
		for _, text := range texts {
			list = append(list, abi.Word{Text: text})
		}
		return list
	}
	in := &Input{ToolInput: []byte(`{"issue":{"labels":["bug"]}}`), Facts: abi.Facts{Readings: []abi.Reading{
		{Reads: words("/etc/hosts")},
		{Words: words("git")},
		{Words: words("git", "commit", "."), Flags: words("-m", "-m=a=b", "--author=c", "--message=d")},
	}}}
	if got := slices.Collect(Commands(in)); len(got) != 2 {
		t.Errorf("%d commands, want 2", len(got))
	}
	commits := slices.Collect(Commands(in, "git", "commit"))
	if len(commits) != 1 || !slices.Equal(Option(commits[0], "-m", "--message"), words("a=b", "d")) {
		t.Errorf("got %+v", commits)
	}
	if got := Field(in, "issue.labels.0"); got != "bug" {
		t.Errorf("Field gave %q", got)
	}
}
