package guest

import (
	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// answer runs the hook on the JSON of an input. It does without reflection, which
// would cost each call several times the fuel.
func answer(input string) []byte {
	if hook == nil {
		panic("guest.Handle was not called from an init function")
	}
	out := hook(decodeInput(input))
	b := []byte{'{'}
	if out.Decision != "" {
		b = abi.AppendString(append(b, `"decision":`...), string(out.Decision))
		if out.Message != "" {
			b = abi.AppendString(append(b, `,"message":`...), out.Message)
		}
	}
	return append(b, '}')
}

func decodeInput(input string) *Input {
	in := new(Input)
	for key, v := range gjson.Parse(input).ForEach {
		switch key.Str {
		case "event":
			in.Event = abi.Event(v.Str)
		case "run_id":
			in.RunID = v.Str
		case "tool_name":
			in.ToolName = v.Str
		case "tool_input":
			in.ToolInput = []byte(v.Raw)
		case "cwd":
			in.Cwd = v.Str
		case "escalated":
			in.Escalated = v.Bool()
		case "facts":
			in.Facts = decodeFacts(v)
		}
	}
	return in
}

func decodeFacts(object gjson.Result) (f abi.Facts) {
	for key, v := range object.ForEach {
		switch key.Str {
		case "tool":
			f.Tool = v.Str
		case "home":
			f.Home = v.Str
		case "workspace":
			f.Workspace = v.Str
		case "readings":
			f.Readings = decodeList(v, decodeReading)
		case "action":
			f.Action = []byte(v.Raw)
		}
	}
	return f
}

func decodeReading(object gjson.Result) (r abi.Reading) {
	for key, v := range object.ForEach {
		switch key.Str {
		case "program":
			r.Program = v.Str
		case "lead":
			r.Lead = int(v.Int())
		case "stdin":
			r.Stdin = v.Str
		case "piped":
			r.Piped = [2]int{int(v.Get("0").Int()), int(v.Get("1").Int())}
		case "dir":
			r.Dir = decodeWord(v)
		default:
			if words := wordsOf(&r, key.Str); words != nil {
				*words = decodeList(v, decodeWord)
			}
		}
	}
	return r
}

// wordsOf returns the list with the given key, or nil if a later host added it.
func wordsOf(r *abi.Reading, key string) *[]abi.Word {
	switch key {
	case "argv":
		return &r.Argv
	case "words":
		return &r.Words
	case "flags":
		return &r.Flags
	case "synonyms":
		return &r.Synonyms
	case "reads":
		return &r.Reads
	case "lists":
		return &r.Lists
	case "writes":
		return &r.Writes
	case "deletes":
		return &r.Deletes
	case "hosts":
		return &r.Hosts
	}
	return nil
}

func decodeWord(v gjson.Result) abi.Word {
	if v.Type == gjson.String {
		return abi.Word{Text: v.Str}
	}
	return abi.Word{Text: v.Get("glob").Str, Glob: true}
}

// decodeList counts first, since a list that grew would leave more garbage than a
// hook has memory for.
func decodeList[T any](array gjson.Result, decode func(gjson.Result) T) []T {
	list := make([]T, 0, array.Get("#").Int())
	for _, v := range array.ForEach {
		list = append(list, decode(v))
	}
	return list
}
