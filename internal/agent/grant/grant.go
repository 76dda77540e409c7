// Package grant lets a person approve, in a terminal of their own, what an agent
// that cannot ask was refused.
//
// The hook that refuses leaves a [Request] and tells the agent its code. The
// person looks that up and grants it, and the hook finds the grant when the agent
// tries again. Each of these is one file, so processes need no lock.
package grant

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/agent/expiring"
)

// A Request is one action of an agent. A grant is bound to all of it but Reason.
type Request struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Dir     string `json:"dir"`
	Tool    string `json:"tool"`
	Action  string `json:"action"` // a script, a patch, or the tool's input
	Reason  string `json:"reason"`
}

// key is in base 32, which has no 0 or 1 to take for a letter.
func (r *Request) key() string {
	sum := sha256.Sum256(abi.AppendStrings(nil, []string{r.Agent, r.Session, r.Dir, r.Tool, r.Action}))
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum[:])
}

const codeLength = 8

// Code returns the short name of r. It only finds a request: a grant is for the
// whole of the one that the person saw.
func (r *Request) Code() string { return r.key()[:codeLength] }

// A Scope says how often a grant can be used. It is the extension of its file.
type Scope string

// The scopes.
const (
	Once    Scope = ".once"
	Session Scope = ".session"
	pending Scope = ".request"
)

// lifetime returns how long a grant lasts.
func (s Scope) lifetime() time.Duration {
	switch s {
	case Session:
		return 12 * time.Hour
	case Once:
		return 15 * time.Minute
	}
	return time.Hour
}

// A Store is the directory that holds requests and grants.
type Store string

// In returns the store within a user's state directory, if there is one.
func In(state string) Store {
	if state == "" {
		return ""
	}
	return Store(filepath.Join(state, "grants"))
}

// Ask leaves r for [Store.Find].
func (s Store) Ask(r *Request) error {
	data, _ := json.Marshal(r) // strings always marshal
	return s.write(r.Code(), pending, data)
}

// Find returns the request that has a code, in either case.
func (s Store) Find(code string) (*Request, error) {
	code = strings.ToUpper(code)
	if len(code) != codeLength || strings.ContainsAny(code, `./\`) || !s.has(code, pending) {
		return nil, fmt.Errorf("no request has the code %q: it is mistyped, answered, or over an hour old", code)
	}
	data, err := os.ReadFile(s.path(code, pending))
	if err != nil {
		return nil, err
	}
	r := new(Request)
	if json.Unmarshal(data, r) != nil || r.Code() != code {
		return nil, fmt.Errorf("the request with the code %s is damaged: have the agent try again", code)
	}
	return r, nil
}

// Grant approves r, which then no longer waits.
func (s Store) Grant(r *Request, scope Scope) error {
	if err := s.write(r.key(), scope, nil); err != nil {
		return err
	}
	os.Remove(s.path(r.Code(), pending))
	return nil
}

// Take reports whether r is granted. Of any number of processes, only one gets a
// grant that is for once.
func (s Store) Take(r *Request) bool {
	key := r.key()
	return s.has(key, Session) || s.has(key, Once) && os.Remove(s.path(key, Once)) == nil
}

func (s Store) path(name string, scope Scope) string {
	return filepath.Join(string(s), name+string(scope))
}

// has reports whether a file is there and has not expired. One from the future,
// after the clock was set back, has.
func (s Store) has(name string, scope Scope) bool {
	info, err := os.Lstat(s.path(name, scope))
	if s == "" || err != nil {
		return false
	}
	age := time.Since(info.ModTime())
	return age > -time.Minute && age < scope.lifetime()
}

func (s Store) write(name string, scope Scope, data []byte) error {
	if s == "" {
		return errors.New("there is nowhere to keep grants: set HOME or XDG_STATE_HOME")
	}
	return expiring.Write(s.path(name, scope), data, func(file string) time.Duration { return Scope(filepath.Ext(file)).lifetime() })
}
