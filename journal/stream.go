package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/policycache"
	"github.com/wasmapprove/wasmapprove/policy"
)

// streams finds the session that each entry is replayed in.
type streams struct {
	*Replayer
	open map[string]*stream // those that remember something

	given    basis
	recorded policycache.Cache[Layer]

	// blank is the session of the streams that remember nothing, under blankPolicy.
	blank       *approval.Session
	blankPolicy *policy.Policy
}

// A stream is a recorded session that remembers something.
type stream struct {
	session *approval.Session
	release func() // its policy
	memory  int
}

// A basis is the policy that an entry is replayed under, and the layers of that.
type basis struct {
	*policycache.Entry[Layer]
	layers []Layer
}

func newStreams(r *Replayer) *streams {
	return &streams{
		Replayer: r, open: map[string]*stream{},
		given:    basis{&policycache.Entry[Layer]{Policy: r.Policy}, layersOf(r.Policy)},
		recorded: policycache.Cache[Layer]{Engine: r.Engine},
	}
}

// join gives s its session, and replays it there if that changes the session.
func (all *streams) join(s *Step) error {
	if s.done {
		return nil
	}
	e := &s.Was
	st := all.open[e.Stream]
	if e.Kind == StreamEnded || e.Kind == Refusal {
		if s.done = true; st != nil && e.Kind == StreamEnded {
			s.spent = append(s.spent, st.session)
			st.release()
			delete(all.open, e.Stream)
		}
		return nil
	}
	s.spent = all.recorded.Sweep()
	b, err := all.basisOf(e.Policy)
	if err != nil {
		return fmt.Errorf("%s: %w", e.Place, err)
	}
	s.Now.Policy, s.Now.Analyser = b.layers, analyser
	if st == nil && !e.remembers() {
		s.session, s.Incomplete = all.blankUnder(b.Policy), e.Memory > 0
		return nil
	}
	if st == nil {
		st = &stream{session: approval.NewSession(approval.Config{Policy: b.Policy}), release: b.Hold()}
		all.open[strings.Clone(e.Stream)] = st
	}
	s.session, s.Incomplete = st.session, e.Memory > st.memory
	if e.remembers() {
		st.memory++
		s.replay()
	}
	return nil
}

func (all *streams) blankUnder(p *policy.Policy) *approval.Session {
	if p != all.blankPolicy {
		all.blank, all.blankPolicy = approval.NewSession(approval.Config{Policy: p}), p
	}
	return all.blank
}

// basisOf returns the policy that has the layers, or else the given one.
func (all *streams) basisOf(layers []Layer) (basis, error) {
	if all.Bundle != nil {
		e, err := all.recorded.Get(layers, func(i int) (policy.Layer, error) { return all.openLayer(layers[i]) })
		if err != nil || e.Policy != nil {
			return basis{e, layers}, err
		}
	}
	if all.Policy == nil {
		return basis{}, errors.New("a bundle that the entry names is missing, and there is no policy to take its place")
	}
	return all.given, nil
}

// openLayer returns a layer with no bundle if l cannot be had.
func (all *streams) openLayer(l Layer) (policy.Layer, error) {
	level := slices.Index(levelNames[:], l.Level)
	if level < 0 {
		return policy.Layer{}, nil
	}
	b, err := all.Bundle(l.Digest)
	return policy.Layer{Name: l.Name, Level: policy.Level(level), Bundle: b}, err
}

func (all *streams) close() (err error) {
	for _, st := range all.open {
		err = errors.Join(err, st.session.Close())
	}
	return errors.Join(err, all.recorded.Close())
}
