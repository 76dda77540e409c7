// Package policycache loads each layer once for all the policies that start with
// the same layers, and lets go of those that are no longer in use.
package policycache

import (
	"errors"
	"io"
	"slices"

	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
)

// A Cache has policies by the keys of their layers. The zero value is ready to use,
// by one goroutine at a time.
type Cache[K comparable] struct {
	// Engine runs the modules, as in [policy.Options].
	Engine runtime.Engine

	root   *Entry[K]   // it has no layers
	loaded []*Entry[K] // each after the one that it extends
	kept   int         // how many of them were in use at the last sweep
}

// An Entry is one policy of a cache.
type Entry[K comparable] struct {
	// Policy is nil if one of its bundles is missing.
	Policy *policy.Policy

	shorter *Entry[K] // that it extends, by the layer last
	last    K
	longer  map[K]*Entry[K]
	users   int // holders and longer entries
}

// Get returns the policy whose layers have the keys. It asks open for the layers that
// it lacks, by index. One that is missing has no bundle.
func (c *Cache[K]) Get(keys []K, open func(i int) (policy.Layer, error)) (*Entry[K], error) {
	if c.root == nil {
		p, err := policy.New(policy.Options{Engine: c.Engine})
		if err != nil {
			return nil, err
		}
		c.root = &Entry[K]{Policy: p, longer: map[K]*Entry[K]{}}
	}
	e := c.root
	for i := 0; i < len(keys) && e.Policy != nil; i++ {
		next := e.longer[keys[i]]
		if next == nil {
			next = &Entry[K]{shorter: e, last: keys[i], longer: map[K]*Entry[K]{}}
			layer, err := open(i)
			if err == nil && layer.Bundle != nil {
				next.Policy, err = e.Policy.With(layer)
			}
			if err != nil {
				return nil, err
			}
			e.longer[keys[i]], c.loaded = next, append(c.loaded, next)
			e.users++
		}
		e = next
	}
	return e, nil
}

// Hold keeps e from being swept until release is called.
func (e *Entry[K]) Hold() (release func()) {
	e.users++
	return func() { e.users-- }
}

// Sweep forgets the policies that nobody holds, if there are many. The caller is to
// close them, in order, once nothing runs under them.
func (c *Cache[K]) Sweep() (spent []io.Closer) {
	const many = 64
	if len(c.loaded) < many+2*c.kept {
		return nil
	}
	for _, e := range slices.Backward(c.loaded) {
		if e.users > 0 {
			continue
		}
		delete(e.shorter.longer, e.last)
		if e.shorter.users--; e.Policy != nil {
			spent = append(spent, e.Policy)
		}
	}
	c.loaded = slices.DeleteFunc(c.loaded, func(e *Entry[K]) bool { return e.users == 0 })
	c.kept = len(c.loaded)
	return spent
}

// Close closes the policies that have not been swept.
func (c *Cache[K]) Close() (err error) {
	for _, e := range slices.Backward(c.loaded) {
		if e.Policy != nil {
			err = errors.Join(err, e.Policy.Close())
		}
	}
	return err
}
