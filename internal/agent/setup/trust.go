package setup

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/jsonc"
	"github.com/wasmapprove/wasmapprove/internal/tomlfile"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// Codex runs a user's or a project's hook only if the user's config.toml has the
// hash of its definition, in a table that is named for its file and its position.

const (
	codexConfig       = "config.toml"
	codexRequirements = "requirements.toml"
)

// trustKey returns the key of the table for the hook h of the file at p.
func trustKey(p Place, h *handler) []string {
	path := p.Path
	if p.Scope == User && agent.Codex.MovedDir() != "" { // Codex follows the links in $CODEX_HOME
		path = filepath.Join(workspace.Resolve(filepath.Dir(path)), filepath.Base(path))
	}
	return []string{"hooks", "state", fmt.Sprintf("%s:%s:%d:%d", path, snakeCase(h.event), h.group, h.index)}
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

func trustHash(h *handler) string {
	const defaultTimeout = 600
	definition := map[string]any{"event_name": snakeCase(h.event), "hooks": []map[string]any{{
		"async": false, "command": h.command(), "timeout": cmp.Or(h.fields.Get("timeout").Int(), defaultTimeout), "type": "command",
	}}}
	if h.matcher.Exists() {
		definition["matcher"] = h.matcher.Str
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(marshal(definition)))
}

// planTrust adds to plan what the change of a hooks file means for the user's
// config.toml. With trust, our hooks become trusted.
func (m *Machine) planTrust(plan *Plan, p Place, before, after *jsonc.Doc, trust bool) error {
	dir, err := m.Dir(agent.Codex, User)
	if err != nil {
		return err
	}
	c, err := m.open(filepath.Join(dir, codexConfig), User)
	if err != nil {
		return err
	}
	doc, err := tomlfile.Edit(c.Path, c.Before)
	if err != nil {
		return err
	}
	if !bytes.Equal(before.Bytes(), after.Bytes()) {
		err = m.moveTrust(doc, p, before, after)
	}
	ours, _ := m.split(after)
	for _, h := range ours {
		if trust && err == nil && !trusted(doc, p, &h) {
			err = doc.SetTable(trustKey(p, &h), "trusted_hash", trustHash(&h))
		}
	}
	if err != nil {
		return fmt.Errorf("%w: write hooks.state as [tables]", err)
	}
	if c.After = append([]byte{}, doc.Bytes()...); len(c.After) == 0 && c.receipt.NoFile {
		c.After = nil
	}
	changes := len(plan.Changes)
	plan.add(c)
	if trust && len(plan.Changes) > changes {
		plan.Notes = append(plan.Notes, "Codex runs only hooks that you trust. The hashes added to "+c.Path+" say that you trust these two.")
	}
	return nil
}

// moveTrust forgets our old hooks, and follows the others to their new positions.
func (m *Machine) moveTrust(doc *tomlfile.Doc, p Place, before, after *jsonc.Doc) error {
	old, from := m.split(before)
	_, to := m.split(after)
	for _, h := range old {
		if err := doc.RemoveTable(trustKey(p, &h)); err != nil {
			return err
		}
	}
	for i := range from {
		if err := doc.RenameTable(trustKey(p, &from[i]), trustKey(p, &to[i])[2]); err != nil {
			return err
		}
	}
	return nil
}

func trusted(doc *tomlfile.Doc, p Place, h *handler) bool {
	key := trustKey(p, h)
	return doc.Get(append(key, "trusted_hash")...) == trustHash(h) && doc.Get(append(key, "enabled")...) != false
}
