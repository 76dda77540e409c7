package approval

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A Config is what a session is made of. Only Policy is required. All that it
// holds may be called from several goroutines at once, except Observe and Store.
type Config struct {
	// ID names the session in requests and records.
	ID string

	// Policy has the rules, and hooks of its own. The session does not close it.
	Policy *policy.Policy

	// Hooks run after the policy's, in order.
	Hooks []Hook

	// User and Guardian answer what no hook did. Neither stands in for the other:
	// a request for one that is nil ends in [ErrUnanswered].
	User, Guardian Reviewer

	// GuardianIsManaged says that whoever wrote the managed layer chose the Guardian.
	// Otherwise that layer's prompts go to the user, whatever the context says.
	GuardianIsManaged bool

	// Elicit puts an MCP server's own question to the user. If it is nil, such
	// questions are declined.
	Elicit func(ctx context.Context, e Elicitation) (ElicitationResponse, error)

	// Store keeps amendments. If it is nil, they last as long as the session.
	Store Store

	// Resolve follows symbolic links, as in [abi.World].
	Resolve func(path string) string

	// Observe is given each record, before the step that it is of returns. It must
	// not call the session or its turns, nor change what the record points to.
	Observe func(Record)

	// Now is the clock for requests and records. If it is nil, they have no time.
	Now func() time.Time

	// NewID names turns, actions and requests that have no id. If it is nil, they
	// are numbered.
	NewID func() string
}

// A Session is one conversation with an agent. It remembers what the user has
// approved for that long. It is safe for concurrent use, and so are its turns.
type Session struct {
	config Config
	ctx    context.Context // done once closed
	cancel context.CancelCauseFunc
	ids    atomic.Uint64

	// mu puts in order the steps that change something or are observed. What a
	// step adds is stamped with its number, so reading does not need mu: a
	// step notes seq as it begins, and ignores all that is newer.
	mu      sync.Mutex
	seq     atomic.Uint64
	memory  memory
	rules   rulebook
	granted atomic.Pointer[abi.Permissions]
}

// NewSession returns a session that remembers nothing yet.
func NewSession(config Config) *Session {
	s := &Session{config: config, rules: rulebook{base: config.Policy}}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// Close ends the session's turns, and frees the modules of its amendments.
func (s *Session) Close() error {
	s.cancel(ErrAborted)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rules.close()
}

func (s *Session) newID() string {
	if s.config.NewID == nil {
		return "auto-" + strconv.FormatUint(s.ids.Add(1), 10)
	}
	return s.config.NewID()
}

func (s *Session) now() time.Time {
	if s.config.Now == nil {
		return time.Time{}
	}
	return s.config.Now()
}

// publish makes the step of r visible, and has it observed. s.mu is held.
func (s *Session) publish(r *Record) {
	s.seq.Store(r.Seq)
	if s.config.Observe != nil {
		r.Time = s.now()
		s.config.Observe(*r)
	}
}
