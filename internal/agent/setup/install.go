package setup

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/config"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
)

// Options say how to install a hook.
type Options struct {
	Flags   []string // for the hook command
	NoTrust bool     // leave it to the person to trust the hook in Codex
}

// Install plans to make our hook, once and as it should be, one of those at p.
func (m *Machine) Install(p Place, opts Options) (*Plan, error) {
	want := group(p.Client, m.command(p, opts.Flags))
	return m.edit(p, &Plan{Notes: m.cautions(p)}, !opts.NoTrust, func(s *settings) error {
		ours, _ := m.split(s.Doc)
		if s.current(ours, events(p.Client), want) {
			return nil
		}
		if err := m.removeAll(s); err != nil {
			return err
		}
		for _, event := range events(p.Client) {
			if err := s.add(event, want); err != nil {
				return err
			}
		}
		return nil
	})
}

// cautions returns what makes this program a poor one to name in a hook at p.
func (m *Machine) cautions(p Place) (notes []string) {
	if strings.Contains(filepath.ToSlash(m.Program), "/go-build") {
		notes = append(notes, "This program is in Go's build cache, and every call is blocked once it is gone: use `go install`, then install again.")
	}
	if p.Scope == Managed && (config.UserWritable(m.Program) || config.UserWritable(filepath.Dir(m.Program))) {
		notes = append(notes, m.Program+" can be replaced without being an administrator: move it to a directory of root's, then install again.")
	}
	return notes
}

// Uninstall plans to remove our hooks from p, and all that came with them.
func (m *Machine) Uninstall(p Place) (*Plan, error) {
	return m.edit(p, &Plan{undoes: true}, false, m.removeAll)
}

// settings are a file of hooks that is being changed.
type settings struct {
	*jsonc.Doc
	*receipt
}

// edit plans what change does to the file at p, and to what Codex trusts of it.
func (m *Machine) edit(p Place, plan *Plan, trust bool, change func(*settings) error) (*Plan, error) {
	c, err := m.open(p.Path, p.Scope)
	if err != nil {
		return nil, err
	}
	before, err := jsonc.ParseObject(p.Path, c.Before)
	if err != nil {
		return nil, err
	}
	after := *before
	if err := change(&settings{&after, &c.receipt}); err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path, err)
	}
	if !bytes.Equal(after.Bytes(), before.Bytes()) {
		c.settle(after.Bytes())
	}
	plan.add(c)
	if p.Client != agent.Codex || p.Scope == Managed {
		return plan, nil
	}
	switch err := m.planTrust(plan, p, before, &after, trust); {
	case err != nil && trust:
		return nil, fmt.Errorf("%w\n  hint: mend that, or pass --no-trust", err)
	case err != nil && len(plan.Changes) > 0:
		plan.Notes = append(plan.Notes, "What Codex trusts was left as it is, so it may ask you to review your hooks: "+err.Error())
	}
	return plan, nil
}

// settle sets the new content of a settings file.
func (c *Change) settle(text []byte) {
	switch r := &c.receipt; {
	case c.Before != nil && jsonc.Blank(c.Before):
		r.Blank = new(string(c.Before))
	case string(text) != jsonc.Empty:
	case r.NoFile:
		text = nil
	case r.Blank != nil:
		text = []byte(*r.Blank)
	}
	c.After = text
}

// readSettings reads a client's JSON file. One that is missing is empty.
func readSettings(path string) (*jsonc.Doc, error) {
	text, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	return jsonc.ParseObject(path, text)
}

// current reports whether ours are just one group like want for each event.
func (s *settings) current(ours []handler, events []agent.Event, want []byte) bool {
	fields := marshal(gjson.GetBytes(want, "hooks.0").Value())
	return len(ours) == len(events) && !slices.ContainsFunc(events, func(e agent.Event) bool {
		return !slices.ContainsFunc(ours, func(h handler) bool {
			return h.event == string(e) && h.matcher.Str == "*" && bytes.Equal(marshal(h.fields.Value()), fields)
		})
	})
}

// add appends a group to an event's list. It never goes before another: Codex
// trusts hooks by their position.
func (s *settings) add(event agent.Event, group []byte) error {
	path, key, value := jsonc.Path{"hooks", string(event)}, "", group
	switch hooks, list := s.Get("hooks"), s.Get(path...); {
	case !hooks.Exists():
		path, key, value = nil, "hooks", fmt.Appendf(nil, `{"%s":[%s]}`, event, group)
	case !hooks.IsObject():
		return fmt.Errorf("%q is not an object", "hooks")
	case !list.Exists():
		path, key, value = path[:1], string(event), fmt.Appendf(nil, "[%s]", group)
	case !list.IsArray():
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	if s.empty(path) {
		s.Empty[strings.Join(path, ".")] = s.Text(path)
	}
	return s.Append(path, key, value)
}

func (s *settings) empty(path jsonc.Path) bool { return len(s.Get(path...).Raw) == len("{}") }

func (m *Machine) removeAll(s *settings) error {
	for {
		ours, _ := m.split(s.Doc)
		if len(ours) == 0 {
			return nil
		}
		h := ours[len(ours)-1]
		path := h.path()
		if h.alone {
			path = path[:len(path)-2]
		}
		if err := s.prune(path); err != nil {
			return err
		}
	}
}

// prune removes the value at path, and each container that was made for it.
func (s *settings) prune(path jsonc.Path) error {
	parent := path[:len(path)-1]
	if err := s.Remove(path); err != nil || !s.empty(parent) {
		return err
	}
	text, name := s.Text(parent), strings.Join(parent, ".")
	was, kept := s.Empty[name]
	delete(s.Empty, name)
	switch {
	case kept && slices.Equal(strings.Fields(text[1:len(text)-1]), strings.Fields(strings.Trim(was, "{}[]"))):
		return s.Replace(parent, was)
	case strings.Contains(text, "/"): // somebody's comment
		return nil
	case len(parent) == 0:
		return s.Replace(parent, "{}")
	}
	return s.prune(parent)
}
