package approval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

var errUnknownKey = errors.New("unknown key")

// members calls visit for each member of an object, and puts the key before its
// error. A null is passed on, so that its key is checked too.
func members(object gjson.Result, visit func(key string, value gjson.Result) error) (err error) {
	if !object.IsObject() {
		return errors.New("want a JSON object")
	}
	object.ForEach(func(key, value gjson.Result) bool {
		switch err = visit(key.Str, value); {
		case err == errUnknownKey: //nolint:errorlint // only visit's own, not one from further in
			err = fmt.Errorf("unknown key %q", key.Str)
		case err != nil:
			err = fmt.Errorf("%s: %w", key.Str, err)
		}
		return err == nil
	})
	return err
}

// set stores what read makes of value, unless value is null.
func set[T any](dst *T, value gjson.Result, read func(gjson.Result) (T, error)) (err error) {
	if value.Type != gjson.Null {
		*dst, err = read(value)
	}
	return err
}

// setText is set for a value that is written as a string.
func setText[T any](dst *T, value gjson.Result, parse func(string) (T, error)) (err error) {
	switch value.Type {
	case gjson.Null:
	case gjson.String:
		*dst, err = parse(value.Str)
	default:
		err = errors.New("want a string")
	}
	return err
}

func boolean(value gjson.Result) (bool, error) {
	if !value.IsBool() && value.Type != gjson.Null {
		return false, errors.New("want true or false")
	}
	return value.Type == gjson.True, nil
}

// decode reads the rare values that have structure.
func decode[T any](value gjson.Result) (T, error) {
	var v T
	d := json.NewDecoder(strings.NewReader(value.Raw))
	d.DisallowUnknownFields()
	err := d.Decode(&v)
	return v, err
}

// directories reads a list of absolute paths.
func directories(value gjson.Result) ([]string, error) {
	dirs, err := decode[[]string](value)
	return dirs, cmp.Or(err, cleanAll(dirs))
}

// permissionsFromJSON reads the permissions of a context, whose paths are absolute.
func permissionsFromJSON(value gjson.Result) (*abi.Permissions, error) {
	p, err := decode[*abi.Permissions](value)
	return p, cmp.Or(err, cleanAll(filesOf(p).Read), cleanAll(filesOf(p).Write))
}

// cleanAll cleans paths in place. A relative one is an error, as it would match nothing.
func cleanAll(paths []string) (err error) {
	for i := 0; i < len(paths) && err == nil; i++ {
		paths[i], err = absolute(paths[i])
	}
	return err
}

// appendOptional appends s as a JSON string, or null if it is empty.
func appendOptional(dst []byte, s string) []byte {
	if s == "" {
		return append(dst, "null"...)
	}
	return abi.AppendString(dst, s)
}
