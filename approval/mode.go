package approval

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A Mode is an approval policy: it says when anyone may be asked. It does not
// say what is safe. As text it has the spelling of the command line, and as
// JSON that of Codex's AskForApproval.
type Mode uint8

// The modes, besides those that [Granular] makes.
const (
	Untrusted Mode = iota // ask about all that no rule allows
	OnRequest             // rely on the sandbox, and ask to leave it
	Never                 // rely on the sandbox, and refuse what would ask

	granular      // the bits above the two of modeBits hold its switches
	modeBits Mode = 3
)

// A Switch is a class of prompts that a granular mode turns on or off.
type Switch uint8

// The switches.
const (
	AskSandbox      Switch = 4 << iota // to leave the sandbox, and about a forced rm
	AskRules                           // where a prompt rule applies
	AskSkills                          // to start a skill's script
	AskPermissions                     // request_permissions
	AskElicitations                    // an MCP server's own questions
)

var switchNames = [...]string{"sandbox_approval", "rules", "skill_approval", "request_permissions", "mcp_elicitations"}

// String returns the name of s in a granular mode.
func (s Switch) String() string {
	for i, name := range switchNames {
		if s == AskSandbox<<i {
			return name
		}
	}
	return "Switch(" + strconv.Itoa(int(s)) + ")"
}

func parseSwitch(name string) (Switch, error) {
	i, err := lookup("granular switch", switchNames[:], name)
	return AskSandbox << i, err
}

// Granular returns the mode that is like [OnRequest], but refuses each prompt
// whose switch is not among those given.
func Granular(on ...Switch) Mode {
	m := granular
	for _, s := range on {
		m |= Mode(s)
	}
	return m
}

func (m Mode) isGranular() bool { return m&modeBits == granular }

// Allows reports whether m lets a prompt of class s be shown.
func (m Mode) Allows(s Switch) bool {
	if m.isGranular() {
		return Switch(m)&s != 0
	}
	return m != Never
}

func parseMode(text string) (Mode, error) {
	switch text {
	case "untrusted":
		return Untrusted, nil
	case "on-request", "on-failure":
		return OnRequest, nil
	case "never":
		return Never, nil
	}
	list, ok := strings.CutPrefix(text, "granular:")
	if !ok {
		return 0, fmt.Errorf("unknown approval policy %q: want untrusted, on-request, never or granular:SWITCH,SWITCH", text)
	}
	m := granular
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		s, err := parseSwitch(name)
		if err != nil {
			return 0, err
		}
		m |= Mode(s)
	}
	return m, nil
}

// String returns the text that [Mode.UnmarshalText] reads.
func (m Mode) String() string {
	if !m.isGranular() {
		return [...]string{"untrusted", "on-request", "never"}[m&modeBits]
	}
	var on []string
	for i, name := range switchNames {
		if m.Allows(AskSandbox << i) {
			on = append(on, name)
		}
	}
	return "granular:" + strings.Join(on, ",")
}

// MarshalText implements [encoding.TextMarshaler].
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads "untrusted", "on-request" (or its old name, "on-failure"),
// "never", or "granular:" and the switches that are on, with commas between.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = parseMode(string(text))
	return err
}

// MarshalJSON implements [encoding/json.Marshaler].
func (m Mode) MarshalJSON() ([]byte, error) {
	if !m.isGranular() {
		return strconv.AppendQuote(nil, m.String()), nil
	}
	b := []byte(`{"granular":{`)
	for i, name := range switchNames {
		b = append(strconv.AppendQuote(b, name), ':')
		b = append(strconv.AppendBool(b, m.Allows(AskSandbox<<i)), ',')
	}
	return append(b[:len(b)-1], "}}"...), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *Mode) UnmarshalJSON(data []byte) (err error) {
	if value := gjson.ParseBytes(data); value.Type != gjson.Null {
		*m, err = modeFromJSON(value)
	}
	return err
}

func modeFromJSON(value gjson.Result) (Mode, error) {
	if value.Type == gjson.String {
		return parseMode(value.Str)
	}
	if !value.IsObject() || !value.Get("granular").IsObject() {
		return 0, errors.New(`want "untrusted", "on-request", "never" or {"granular":{...}}`)
	}
	m, given := granular, Switch(0)
	err := members(value, func(key string, switches gjson.Result) error {
		if key != "granular" {
			return errUnknownKey
		}
		return members(switches, func(name string, on gjson.Result) error {
			s, err := parseSwitch(name)
			if err != nil {
				return err
			}
			if on.Type != gjson.Null {
				given |= s
			}
			isOn, err := boolean(on)
			if isOn {
				m |= Mode(s)
			}
			return err
		})
	})
	if err != nil {
		return 0, err
	}
	for _, s := range [...]Switch{AskSandbox, AskRules, AskElicitations} {
		if given&s == 0 {
			return 0, fmt.Errorf("granular: missing %q", s)
		}
	}
	return m, nil
}

// lookup returns the index of name among the names of an enumeration.
func lookup(what string, names []string, name string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		last := len(names) - 1
		return 0, fmt.Errorf("unknown %s %q: want %s or %s", what, name, strings.Join(names[:last], ", "), names[last])
	}
	return i, nil
}

// nameOf is the opposite of lookup.
func nameOf[T ~uint8](names []string, value T) string {
	if int(value) >= len(names) {
		return "invalid(" + strconv.Itoa(int(value)) + ")"
	}
	return names[value]
}
