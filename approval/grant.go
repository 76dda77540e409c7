package approval

import (
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A Grant widens the sandbox of later commands and patches. The zero value
// grants nothing.
type Grant struct {
	Permissions abi.Permissions `json:"permissions"`
	Scope       Scope           `json:"scope"`

	// Strict turns on [Context.Strict] for the rest of the turn. It cannot hold
	// for a session: such a grant is void.
	Strict bool `json:"strict_auto_review,omitempty"`
}

// A Scope is how long a grant lasts.
type Scope uint8

// The scopes.
const (
	ForTurn Scope = iota
	ForSession
)

var scopeNames = [...]string{"turn", "session"}

func (s Scope) String() string { return nameOf(scopeNames[:], s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Scope) UnmarshalText(text []byte) error {
	i, err := lookup("scope", scopeNames[:], string(text))
	*s = Scope(i)
	return err
}

func (g *Grant) forTurn() *Grant {
	if g == nil {
		return nil
	}
	return &Grant{Permissions: g.Permissions, Strict: g.Strict}
}

// isVoid reports whether g changes nothing, and so is a refusal.
func isVoid(g Grant) bool { return isEmpty(&g.Permissions) && !g.Strict }

// grantFor returns what the approval d gives to the request a: never more than
// was asked for.
func grantFor(a *abi.Action, d ReviewDecision) Grant {
	g := Grant{Permissions: *a.Permissions}
	if d.Grant != nil {
		g = *d.Grant
	} else if d.Kind == ApprovedForSession {
		g.Scope = ForSession
	}
	if g.Strict && g.Scope != ForTurn {
		return Grant{}
	}
	g.Permissions = *narrow(&g.Permissions, a.Permissions, a.Cwd)
	return g
}

// grant puts g in force. session.mu is held.
func (t *Turn) grant(g *Grant) {
	granted := g.Permissions
	if s := t.session; g.Scope == ForSession {
		s.granted.Store(union(s.granted.Load(), &granted))
		return
	}
	c := *t.context.Load()
	c.Permissions, c.Strict = union(c.Permissions, &granted), c.Strict || g.Strict
	t.context.Store(&c)
}

// narrow returns the part of given that lies within asked, with its paths made
// absolute from dir. A parent of a path that was asked for is dropped.
func narrow(given, asked *abi.Permissions, dir string) *abi.Permissions {
	if given == nil {
		return nil
	}
	within := func(paths, parents []string) []string {
		roots := rootsOf(inDirAll(dir, parents))
		return slices.DeleteFunc(inDirAll(dir, paths), func(file string) bool { return !roots.hold(file) })
	}
	g, a := filesOf(given), filesOf(asked)
	return permissions(opensNetwork(given) && opensNetwork(asked),
		within(g.Read, slices.Concat(a.Read, a.Write)), within(g.Write, a.Write))
}

// union returns what either of a and b gives. It changes neither.
func union(a, b *abi.Permissions) *abi.Permissions {
	switch {
	case isEmpty(b):
		return a
	case isEmpty(a):
		return b
	}
	both := func(x, y []string) []string {
		paths := slices.Concat(x, y)
		slices.Sort(paths)
		return slices.Compact(paths)
	}
	x, y := filesOf(a), filesOf(b)
	return permissions(opensNetwork(a) || opensNetwork(b), both(x.Read, y.Read), both(x.Write, y.Write))
}

func permissions(network bool, read, write []string) *abi.Permissions {
	var p abi.Permissions
	if network {
		p.Network = &abi.NetworkPermissions{Enabled: true}
	}
	if len(read)+len(write) > 0 {
		p.FileSystem = &abi.FilePermissions{Read: append([]string(nil), read...), Write: append([]string(nil), write...)}
	}
	return &p
}
