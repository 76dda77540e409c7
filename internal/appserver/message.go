package appserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// The error codes of JSON-RPC.
const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	internalError  = -32603
)

// An rpcError has a code. Any other error of a method is about its params.
type rpcError struct {
	code int
	error
}

func rpcErrorf(code int, format string, args ...any) error {
	return rpcError{code, fmt.Errorf(format, args...)}
}

// A message is a request, a notification (with no id) or a response (with no method).
type message struct {
	id                    string // as JSON
	method                string
	params, result, fault gjson.Result
}

func parseMessage(line []byte) (m message, err error) {
	if err := abi.CheckJSON(line); err != nil {
		return m, rpcError{parseError, err}
	}
	whole := gjson.ParseBytes(line)
	if !whole.IsObject() {
		return m, rpcErrorf(invalidRequest, "a message is one JSON object; there are no batches")
	}
	var id, method gjson.Result
	for key, value := range whole.ForEach {
		switch key.Str {
		case "id":
			id = value
		case "method":
			method = value
		case "params":
			m.params = value
		case "result":
			m.result = value
		case "error":
			m.fault = value
		}
	}
	if id.Type == gjson.String || id.Type == gjson.Number {
		m.id = id.Raw
	} else if id.Exists() {
		return m, rpcErrorf(invalidRequest, `"id" must be a string or a number`)
	}
	isResponse := !method.Exists() && m.id != "" && (m.result.Exists() || m.fault.Exists())
	if m.method = method.Str; m.method == "" && !isResponse {
		return m, rpcErrorf(invalidRequest, `a message needs a "method", or else an "id" and a "result" or "error"`)
	}
	return m, nil
}

func (m *message) replyTo() string { return cmp.Or(m.id, "null") }

// A param is a key that params may have, and where its value goes: to a *string,
// or to a *gjson.Result.
type param struct {
	key string
	dst any
}

// readParams stores the members of params. A null is the same as an absent key.
func readParams(params gjson.Result, known ...param) error {
	if params.Type == gjson.Null {
		return nil
	}
	if !params.IsObject() {
		return errors.New("want a JSON object")
	}
	for key, value := range params.ForEach {
		i := slices.IndexFunc(known, func(p param) bool { return p.key == key.Str })
		if i < 0 {
			return fmt.Errorf("unknown key %.64q", key.Str)
		}
		switch dst := known[i].dst.(type) {
		case *gjson.Result:
			*dst = value
		case *string:
			if *dst = value.Str; value.Type != gjson.String && value.Type != gjson.Null {
				return fmt.Errorf("%s: want a string", key.Str)
			}
		}
	}
	return nil
}

// An object is JSON on its way out, where speed does not matter.
type object map[string]any

// with adds a member, unless value is its type's zero.
func with[T comparable](o object, key string, value T) {
	if value != *new(T) {
		o[key] = value
	}
}

// marshal cannot fail: all the raw JSON that we hold has been checked.
func marshal(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func appendReply(dst []byte, id string) []byte {
	return append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
}

func appendResult(dst []byte, id string, result []byte) []byte {
	return append(append(append(appendReply(dst, id), `,"result":`...), result...), '}')
}

func appendError(dst []byte, id string, err error) []byte {
	code := invalidParams
	if e, ok := errors.AsType[rpcError](err); ok {
		code = e.code
	}
	dst = fmt.Appendf(appendReply(dst, id), `,"error":{"code":%d,"message":`, code)
	return append(abi.AppendString(dst, err.Error()), "}}"...)
}
