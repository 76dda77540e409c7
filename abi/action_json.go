package abi

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// actionKeys has the keys of each kind of action, besides commonKeys.
var actionKeys = [...]struct {
	kind ActionKind
	keys []string
}{
	{ExecCommand, []string{"command", "sandbox_permissions", "additional_permissions", "prefix_rule", "justification", "tty"}},
	{Execve, []string{"program", "argv", "approval_id", "additional_permissions"}},
	{ApplyPatch, []string{"patch", "files", "permissions_preapproved"}},
	{ReadFile, []string{"files"}},
	{MCPToolCall, []string{"server", "tool", "arguments", "annotations", "approval_policy", "reviewer"}},
	{NetworkAccess, []string{"host", "protocol", "port"}},
	{RequestPermissions, []string{"permissions", "reason"}},
}

var commonKeys = []string{"kind", "id", "cwd", "environment_id"}

// keys returns the keys that only some kinds of action have, and k does.
func (k ActionKind) keys() ([]string, error) {
	for _, row := range &actionKeys {
		if row.kind == k {
			return row.keys, nil
		}
	}
	if k == "" {
		return nil, errors.New(`missing "kind"`)
	}
	var known []string
	for _, row := range &actionKeys {
		known = append(known, string(row.kind))
	}
	return nil, fmt.Errorf("unknown kind %.64q (want one of %s)", k, strings.Join(known, ", "))
}

// ParseAction reads an action from JSON, which it first gives to [CheckJSON].
// A null is the same as an absent key. A key that the action's kind does not
// have, or a value of the wrong type, is an error that names it. The action
// passes [Action.Validate] and shares no memory with data.
//
// An mcp_tool_call must have a "server", which is "" for an agent's own tool.
func ParseAction(data []byte) (Action, error) {
	if err := CheckJSON(data); err != nil {
		return Action{}, err
	}
	var a Action
	if err := a.decode(gjson.ParseBytes(data)); err != nil {
		return Action{}, fmt.Errorf("action: %w", err)
	}
	return a, nil
}

func (a *Action) decode(object gjson.Result) error {
	if !object.IsObject() {
		return wrongType(object, "an object")
	}
	if err := decodeValue(&a.Kind, object.Get("kind")); err != nil {
		return fmt.Errorf("kind: %w", err)
	}
	keys, err := a.Kind.keys()
	if err != nil {
		return err
	}
	err = decodeObject(object, func(key string, null bool) any {
		if null || slices.Contains(keys, key) || slices.Contains(commonKeys, key) {
			return a.field(key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if a.Kind == MCPToolCall && a.Server == "" && object.Get("server").Type == gjson.Null {
		return fmt.Errorf(`%s needs "server"`, a.Kind)
	}
	return a.checkFields()
}

// field returns a pointer to the field that has the given key, or nil.
func (a *Action) field(key string) any {
	switch key {
	case "kind":
		return &a.Kind
	case "id":
		return &a.ID
	case "cwd":
		return &a.Cwd
	case "environment_id":
		return &a.EnvironmentID
	case "command":
		return &a.Command
	case "sandbox_permissions":
		return (*string)(&a.SandboxPermissions)
	case "additional_permissions":
		return &a.AdditionalPermissions
	case "prefix_rule":
		return &a.PrefixRule
	case "justification":
		return &a.Justification
	case "tty":
		return &a.TTY
	case "program":
		return &a.Program
	case "argv":
		return &a.Argv
	case "approval_id":
		return &a.ApprovalID
	case "patch":
		return &a.Patch
	case "files":
		return &a.Files
	case "permissions_preapproved":
		return &a.PermissionsPreapproved
	case "server":
		return &a.Server
	case "tool":
		return &a.Tool
	case "arguments":
		return &a.Arguments
	case "annotations":
		return &a.Annotations
	case "approval_policy":
		return &a.ApprovalPolicy
	case "reviewer":
		return &a.Reviewer
	case "host":
		return &a.Host
	case "protocol":
		return &a.Protocol
	case "port":
		return &a.Port
	case "permissions":
		return &a.Permissions
	case "reason":
		return &a.Reason
	}
	return nil
}

// decodeObject stores each member of object where field says, and refuses one
// for which it returns nil.
func decodeObject(object gjson.Result, field func(key string, null bool) any) (err error) {
	if !object.IsObject() {
		return wrongType(object, "an object")
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if dst := field(key.Str, value.Type == gjson.Null); dst == nil {
			err = fmt.Errorf("unknown key %.64q", key.Str)
		} else if err = decodeValue(dst, value); err != nil {
			err = fmt.Errorf("%s: %w", key.Str, err)
		}
		return err == nil
	})
	return err
}

// decodeValue stores v in *dst, unless it is null.
func decodeValue(dst any, v gjson.Result) error {
	if v.Type == gjson.Null {
		return nil
	}
	switch dst := dst.(type) {
	case *ActionKind:
		return decodeValue((*string)(dst), v)
	case *string:
		if *dst = v.Str; v.Type != gjson.String {
			return wrongType(v, "a string")
		}
	case *bool:
		if *dst = v.Type == gjson.True; !v.IsBool() {
			return wrongType(v, "true or false")
		}
	case *uint16:
		n, err := strconv.ParseUint(v.Raw, 10, 16)
		if *dst = uint16(n); err != nil {
			return wrongType(v, "a whole number from 0 to 65535")
		}
	case *json.RawMessage:
		*dst = json.RawMessage(v.Raw)
	case *[]string:
		return decodeStrings(dst, v)
	case **Permissions:
		p := new(Permissions)
		*dst = p
		return decodePair(v, "network", &p.Network, "file_system", &p.FileSystem)
	case **NetworkPermissions:
		p := new(NetworkPermissions)
		*dst = p
		return decodePair(v, "enabled", &p.Enabled, "", nil)
	case **FilePermissions:
		p := new(FilePermissions)
		*dst = p
		return decodePair(v, "read", &p.Read, "write", &p.Write)
	}
	return nil
}

// decodePair decodes an object that has at most the two given keys.
func decodePair(object gjson.Result, key1 string, dst1 any, key2 string, dst2 any) error {
	return decodeObject(object, func(key string, _ bool) any {
		switch key {
		case key1:
			return dst1
		case key2:
			return dst2
		}
		return nil
	})
}

func decodeStrings(dst *[]string, array gjson.Result) (err error) {
	if !array.IsArray() {
		return wrongType(array, "an array of strings")
	}
	list := make([]string, 0, 4)
	array.ForEach(func(_, v gjson.Result) bool {
		if v.Type != gjson.String {
			err = fmt.Errorf("element %d: %w", len(list), wrongType(v, "a string"))
		}
		list = append(list, v.Str)
		return err == nil
	})
	*dst = list
	return err
}

func wrongType(v gjson.Result, want string) error {
	got := strings.TrimSpace(v.Raw)
	switch {
	case v.IsObject():
		got = "an object"
	case v.IsArray():
		got = "an array"
	case v.Type == gjson.String:
		got = "a string"
	}
	return fmt.Errorf("got %.32s, want %s", got, want)
}

// Validate reports an error unless a is of a known kind, has the fields that
// its kind requires with values that make sense, and is within the limits.
func (a *Action) Validate() error {
	if err := a.validate(); err != nil {
		return fmt.Errorf("action: %w", err)
	}
	return nil
}

func (a *Action) validate() error {
	keys, err := a.Kind.keys()
	if err != nil {
		return err
	}
	size := len(a.ID) + len(a.Cwd) + len(a.EnvironmentID)
	for _, key := range keys {
		switch v := a.field(key).(type) {
		case *string:
			size += len(*v)
		case *[]string:
			for _, s := range *v {
				size += len(s) + len(`"",`)
			}
		case *json.RawMessage:
			if size += len(*v); len(*v) == 0 {
				continue
			}
			if err := CheckJSON(*v); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	if size > MaxActionBytes {
		return fmt.Errorf("over the limit of %d MiB", MaxActionBytes>>20)
	}
	return a.checkFields()
}

// checkFields checks what the types of a's fields leave open.
func (a *Action) checkFields() error {
	if keys := a.missing(); keys != "" {
		return fmt.Errorf("%s needs %s", a.Kind, keys)
	}
	if a.Cwd != "" && !isAbsolute(a.Cwd) {
		return fmt.Errorf("cwd: %.64q is not an absolute path", a.Cwd)
	}
	if slices.Contains(a.Files, "") {
		return errors.New("files: a path is empty")
	}
	if a.Permissions.hasEmptyPath() || a.AdditionalPermissions.hasEmptyPath() {
		return errors.New("file_system: a path is empty")
	}
	if a.Kind == NetworkAccess {
		return checkConnection(a.Host, a.Protocol)
	}
	switch a.SandboxPermissions {
	case "", UseDefault, RequireEscalated, WithAdditionalPermissions:
		return nil
	}
	return fmt.Errorf("sandbox_permissions: unknown value %.64q (want %s, %s or %s)",
		a.SandboxPermissions, UseDefault, RequireEscalated, WithAdditionalPermissions)
}

// hasEmptyPath reports whether p has a path that would stand for the whole of the
// action's directory, without showing a reviewer any.
func (p *Permissions) hasEmptyPath() bool {
	return p != nil && p.FileSystem != nil && (slices.Contains(p.FileSystem.Read, "") || slices.Contains(p.FileSystem.Write, ""))
}

// missing names what a's kind requires and a lacks.
func (a *Action) missing() string {
	switch k := a.Kind; {
	case k == ExecCommand && len(a.Command) == 0:
		return `a "command" that is not empty`
	case k == Execve && a.Program == "":
		return `"program"`
	case k == Execve && len(a.Argv) == 0:
		return `an "argv" that is not empty`
	case k == ApplyPatch && a.Patch == "" && len(a.Files) == 0:
		return `"patch" or "files"`
	case k == ReadFile && len(a.Files) == 0:
		return `"files"`
	case k == MCPToolCall && a.Tool == "":
		return `"tool"`
	case k == NetworkAccess && a.Host == "":
		return `"host"`
	case k == RequestPermissions && a.Permissions == nil:
		return `"permissions"`
	}
	return ""
}

// isAbsolute reports whether path is absolute on some system. The answer must
// not depend on this one, since an action may be replayed on another.
func isAbsolute(path string) bool {
	return path[0] == '/' || path[0] == '\\' ||
		len(path) > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}
