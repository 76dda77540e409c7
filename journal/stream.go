package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/policy"
)

// streams finds the session that each entry is replayed in.
type streams struct {
	*Replayer
	open map[string]*stream // those that remember something

	given  *basis
	root   *basis           // of the recorded policies: it has no layers
	loaded []*policy.Policy // each after those that it extends
}

// A stream is a recorded session that remembers something.
type stream struct {
	session *approval.Session
	memory  int
}

// A basis is a policy, with the session of all streams that remember nothing.
type basis struct {
	policy *policy.Policy // nil if one of its bundles is missing
	layers []Layer
	blank  *approval.Session
	longer map[Layer]*basis // by next layer
}

func newBasis(p *policy.Policy) *basis {
	return &basis{p, layersOf(p), approval.NewSession(approval.Config{Policy: p}), map[Layer]*basis{}}
}

func newStreams(r *Replayer) *streams {
	return &streams{Replayer: r, open: map[string]*stream{}, given: newBasis(r.Policy)}
}

// join gives s its session, and replays it there if that changes the session.
func (all *streams) join(s *Step) error {
	if s.done {
		return nil
	}
	e := &s.Was
	s.Now = *e
	st := all.open[e.Stream]
	if e.Kind == StreamEnded || e.Kind == Refusal {
		if s.done = true; st != nil && e.Kind == StreamEnded {
			s.session = st.session
			delete(all.open, e.Stream)
		}
		return nil
	}
	b, err := all.basisOf(e.Policy)
	if err != nil {
		return fmt.Errorf("%s: %w", e.Place, err)
	}
	s.Now.Policy, s.Now.Analyser = b.layers, analyser
	if st == nil && !e.remembers() {
		s.session, s.Incomplete = b.blank, e.Memory > 0
		return nil
	}
	if st == nil {
		st = &stream{session: approval.NewSession(approval.Config{Policy: b.policy})}
		all.open[strings.Clone(e.Stream)] = st
	}
	s.session, s.Incomplete = st.session, e.Memory > st.memory
	if e.remembers() {
		st.memory++
		s.replay()
	}
	return nil
}

// basisOf returns the policy that has the layers, or else the given one.
func (all *streams) basisOf(layers []Layer) (*basis, error) {
	if all.Bundle != nil {
		if b, err := all.recorded(layers); err != nil || b.policy != nil {
			return b, err
		}
	}
	if all.Policy == nil {
		return nil, errors.New("a bundle that the entry names is missing, and there is no policy to take its place")
	}
	return all.given, nil
}

// recorded returns the policy that has the layers. Policies share the modules of
// the layers that they start with.
func (all *streams) recorded(layers []Layer) (*basis, error) {
	if all.root == nil {
		p, err := policy.New(policy.Options{Engine: all.Engine})
		if err != nil {
			return nil, err
		}
		all.root = newBasis(p)
	}
	b := all.root
	for _, l := range layers {
		if b.longer[l] == nil {
			p, err := all.extend(b.policy, l)
			if err != nil {
				return nil, err
			}
			b.longer[l] = newBasis(p)
		}
		b = b.longer[l]
	}
	return b, nil
}

// extend returns p with one more layer, or nil if either is missing.
func (all *streams) extend(p *policy.Policy, l Layer) (*policy.Policy, error) {
	level := slices.Index(levelNames[:], l.Level)
	if p == nil || level < 0 {
		return nil, nil
	}
	b, err := all.Bundle(l.Digest)
	if b == nil || err != nil {
		return nil, err
	}
	if p, err = p.With(policy.Layer{Name: l.Name, Level: policy.Level(level), Bundle: b}); err == nil {
		all.loaded = append(all.loaded, p)
	}
	return p, err
}

func (all *streams) close() error {
	var errs []error
	for _, st := range all.open {
		errs = append(errs, st.session.Close())
	}
	for _, p := range slices.Backward(all.loaded) {
		errs = append(errs, p.Close())
	}
	return errors.Join(errs...)
}
