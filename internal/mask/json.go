package mask

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// JSON masks a value, such as the arguments of a tool, and returns it on one
// line. Data that is not JSON is a body.
func (m *Masker) JSON(data []byte) []byte {
	switch {
	case len(data) == 0:
		return data
	case abi.CheckJSON(data) != nil:
		return abi.AppendString(nil, m.Body(string(data)))
	}
	masked := m.appendValue(nil, gjson.ParseBytes(data), plain, 0)
	if len(m.recent) > 0 { // for what came before the secrets that it repeats
		masked = m.appendValue(nil, gjson.ParseBytes(masked), plain, 0)
	}
	return masked
}

// A role is what a key says of its value.
type role uint8

const (
	plain role = iota
	secret
	body
	script
	patchText
)

func roleOf(key string, value gjson.Result, object traits) role {
	const bodies = " content contents file_text filetext file_content filecontent file_contents new_string old_string" +
		" new_str old_str newstring oldstring new_text old_text newtext oldtext new_source insert_text code_edit diff "
	switch lower := strings.ToLower(key); {
	case oneOf(lower, bodies):
		return body
	case lower == "patch":
		return patchText
	case oneOf(lower, " command cmd script args argv "):
		return script
	case secretName(key), oneOf(lower, " value parametervalue text ") && object.namesSecret, isRandom(value.Str) && speaksOfSecrets(lower):
		return secret
	case oneOf(lower, " text data body ") && object.isFile:
		return body
	}
	return plain
}

// traits is what some members of an object say of the others.
type traits struct {
	namesSecret bool // it is a setting, or a field of a form, that holds one
	isFile      bool
}

func traitsOf(object gjson.Result) (t traits) {
	var hasPath, hasMethod bool
	for key, v := range object.ForEach {
		switch lower := strings.ToLower(key.Str); {
		case oneOf(lower, " name key label parameterkey ") && secretName(v.Str),
			oneOf(lower, " selector element label field ") && strings.Contains(strings.ToLower(v.Str), "password"):
			t.namesSecret = true
		case key.Str == "path":
			hasPath = true
		case key.Str == "method":
			hasMethod = true
		case key.Str == "file_path":
			t.isFile = true
		}
	}
	t.isFile = t.isFile || hasPath && !hasMethod
	return t
}

func (m *Masker) appendValue(dst []byte, v gjson.Result, r role, depth int) []byte {
	const maxDepth = 32 // each level reads all below it again
	switch {
	case v.Type == gjson.String:
		return abi.AppendString(dst, m.inRole(v.Str, r))
	case v.Type == gjson.Number && r == secret:
		if !harmless(v.Raw) {
			return abi.AppendString(dst, m.secret(v.Raw))
		}
	case v.Type != gjson.JSON:
	case depth == maxDepth:
		return abi.AppendString(dst, m.Body(v.Raw))
	case v.IsArray():
		return m.appendArray(dst, v, r, depth+1)
	default:
		return m.appendObject(dst, v, r, depth+1)
	}
	return append(dst, v.Raw...)
}

func (m *Masker) appendArray(dst []byte, array gjson.Result, r role, depth int) []byte {
	dst = append(dst, '[')
	words := scanner{Masker: m}
	for i, v := range array.ForEach {
		if i.Num > 0 {
			dst = append(dst, ',')
		}
		if v.Type == gjson.String && r == script {
			dst = abi.AppendString(dst, words.argument(v.Str))
		} else {
			dst = m.appendValue(dst, v, r, depth)
		}
	}
	return append(dst, ']')
}

func (m *Masker) appendObject(dst []byte, object gjson.Result, outer role, depth int) []byte {
	dst = append(dst, '{')
	start, traits := len(dst), traitsOf(object)
	for key, v := range object.ForEach {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		r := roleOf(key.Str, v, traits)
		if outer == secret || outer == body && r == plain && key.Str != "type" {
			r = outer
		}
		dst = m.appendValue(append(abi.AppendString(dst, m.Text(key.Str)), ':'), v, r, depth)
	}
	return append(dst, '}')
}

func (m *Masker) inRole(s string, r role) string {
	const longest = 64 << 10 // beyond that, any text is taken for a file's
	switch {
	case r == secret && !harmless(s):
		return m.secret(s)
	case r == patchText, strings.HasPrefix(s, "*** Begin Patch"):
		return m.Patch(s)
	case r == body, len(s) > longest:
		return m.Body(s)
	case r == script:
		return m.Text(m.withoutBodies(s))
	}
	return m.Text(s)
}
