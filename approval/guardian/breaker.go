package guardian

import (
	"fmt"
	"math/bits"
	"sync"
)

// An agent that keeps being denied is looking for a way round. These end its turn.
const (
	maxInARow   = 3
	maxInWindow = 10
	window      = 50
)

// maxTurns bounds the tallies kept, since a reviewer is not told when a turn ends.
const maxTurns = 4096

type turnKey struct{ session, turn string }

// A tally has a bit for each of a turn's latest reviews, set for a denial. The
// lowest is the last.
type tally struct {
	denials uint64
	tripped bool
}

func (t tally) inARow() int   { return bits.TrailingZeros64(^t.denials) }
func (t tally) inWindow() int { return bits.OnesCount64(t.denials) }

func (t tally) String() string {
	return fmt.Sprintf("Automatic approval review rejected too many approval requests for this turn "+
		"(%d consecutive, %d in the last %d reviews); interrupting the turn.", t.inARow(), t.inWindow(), window)
}

// A breaker keeps a tally for each turn that has had a denial.
type breaker struct {
	mu      sync.Mutex
	tallies map[turnKey]tally
	order   []turnKey // oldest first
}

func (b *breaker) tripped(turn turnKey) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tallies[turn].tripped
}

// record counts one review, and returns the turn's tally with it.
func (b *breaker) record(turn turnKey, denied bool) tally {
	b.mu.Lock()
	defer b.mu.Unlock()
	t, known := b.tallies[turn]
	if !known && !denied {
		return t
	}
	if !known {
		b.admit(turn)
	}
	if t.denials = t.denials << 1 & (1<<window - 1); denied {
		t.denials |= 1
	}
	t.tripped = t.tripped || t.inARow() >= maxInARow || t.inWindow() >= maxInWindow
	b.tallies[turn] = t
	return t
}

func (b *breaker) admit(turn turnKey) {
	if b.tallies == nil {
		b.tallies = map[turnKey]tally{}
	}
	if b.order = append(b.order, turn); len(b.order) > maxTurns {
		delete(b.tallies, b.order[0])
		b.order = b.order[1:]
	}
}
