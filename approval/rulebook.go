package approval

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A rulebook is a session's policy with its amendments, as they were at any step.
type rulebook struct {
	base    *policy.Policy
	amended atomic.Bool // spares most sessions the lock

	mu     sync.RWMutex
	rules  []ruleset.Rule
	stamps []uint64               // the step that added each rule
	loaded map[int]*policy.Policy // by how many of the rules it has

	// extend is set by add, so that a program that never amends has no code generator.
	extend func(*policy.Policy, []ruleset.Rule) (*policy.Policy, error)
}

// evaluate asks the rules that were in force after the step seq.
func (b *rulebook) evaluate(seq uint64, a *abi.Action, w abi.World) (policy.Verdict, error) {
	switch {
	case b.base == nil:
		return policy.Verdict{}, errors.New("the session has no policy")
	case !b.amended.Load():
		return b.base.Evaluate(*a, w)
	}
	b.mu.RLock()
	if p := b.loaded[b.countAt(seq)]; p != nil {
		defer b.mu.RUnlock()
		return p.Evaluate(*a, w)
	}
	b.mu.RUnlock()

	b.mu.Lock()
	defer b.mu.Unlock()
	p, err := b.load(b.countAt(seq))
	if err != nil {
		return policy.Verdict{}, err
	}
	return p.Evaluate(*a, w)
}

func (b *rulebook) countAt(seq uint64) int {
	n, _ := slices.BinarySearch(b.stamps, seq+1)
	return n
}

// add loads r. It is in force from the step seq on, unless that or save fails.
func (b *rulebook) add(r ruleset.Rule, seq uint64, save func() error) error {
	b.mu.Lock()
	n := len(b.stamps)
	r.Line = n + 1
	b.rules, b.extend = append(b.rules[:n], r), extend
	_, err := b.load(n + 1)
	b.mu.Unlock()
	if err == nil {
		err = save() // it may wait for a disk, and no evaluation should
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		return errors.Join(err, b.unload(func(count int) bool { return count > n }))
	}
	b.stamps = append(b.stamps, seq)
	b.amended.Store(true)
	return nil
}

// load returns the policy that has the first n rules. b.mu is held.
func (b *rulebook) load(n int) (*policy.Policy, error) {
	const maxLoaded = 16 // only steps that are still under way ask for older ones
	switch {
	case n == 0:
		return b.base, nil
	case b.loaded[n] != nil:
		return b.loaded[n], nil
	case b.loaded == nil:
		b.loaded = map[int]*policy.Policy{0: b.base}
	case len(b.loaded) >= maxLoaded:
		if err := b.unload(func(count int) bool { return !buildsOn(n, count) }); err != nil {
			return nil, err
		}
	}
	p, err := b.load(foundation(n))
	if err == nil {
		p, err = b.extend(p, b.rules[foundation(n):n])
	}
	if err == nil {
		b.loaded[n] = p
	}
	return p, err
}

// foundation returns how many of n rules are left to the layers below the top one.
// There is a layer for each digit of n in base 32, so that layers are few, and most
// amendments compile only a few rules again.
func foundation(n int) int {
	const base = 32
	unit := base
	for n%unit == 0 {
		unit *= base
	}
	return n - n%unit
}

// buildsOn reports whether the policy of n rules needs that of count rules.
func buildsOn(n, count int) bool {
	for n > count {
		n = foundation(n)
	}
	return n == count
}

// unload closes the policies whose counts drop chooses. b.mu is held.
func (b *rulebook) unload(drop func(count int) bool) (err error) {
	for count, p := range b.loaded {
		if count > 0 && drop(count) {
			err = errors.Join(err, p.Close())
			delete(b.loaded, count)
		}
	}
	return err
}

// close forgets the amendments, and frees their modules.
func (b *rulebook) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rules, b.stamps = nil, nil
	return b.unload(func(int) bool { return true })
}

// extend returns p with one more small module, which has the rules.
func extend(p *policy.Policy, rules []ruleset.Rule) (*policy.Policy, error) {
	module, traits, err := codegen.Emit(rules)
	if err != nil {
		return nil, err
	}
	data, err := bundle.Pack(module, bundle.Manifest{Name: amendmentsName, Rules: len(rules), Traits: traits}, nil)
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(data)
	if err != nil {
		return nil, err
	}
	return p.With(policy.Layer{Name: amendmentsName, Level: policy.User, Bundle: b})
}
