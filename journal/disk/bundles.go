package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/mask"
	"github.com/wasmapprove/wasmapprove/policy"
)

const bundlesName = "journal.bundles"

// keepEvery is how often a writer says that it still names its bundles.
const keepEvery = 10 * time.Second

func (d Dir) bundlePath(digest string) string {
	return filepath.Join(d.Path, bundlesName, digest+".wasm")
}

// keep copies the bundles that are not there yet. The time of a copy is when an
// entry last named it. In place of a bundle with a secret there is an empty file.
func (d Dir) keep(layers []policy.Layer, now time.Time) error {
	for _, l := range layers {
		path := d.bundlePath(l.Bundle.Digest.String())
		err := os.Chtimes(path, now, now)
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.MkdirAll(filepath.Dir(path), dirMode); err == nil {
				err = atomicfile.Write(path, copyOf(l), fileMode)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyOf returns the bundle of l, unless it has a secret. That happens when a user
// answers "always allow" to a command with one, which then becomes a prefix rule.
func copyOf(l policy.Layer) []byte {
	if l.Level != policy.User {
		return l.Bundle.Unsigned
	}
	p, err := policy.New(policy.Options{}, l)
	if err != nil {
		return nil
	}
	defer p.Close()
	if rules, err := p.Rules(); err != nil || slices.ContainsFunc(rules, allowsSecret) {
		return nil
	}
	return l.Bundle.Unsigned
}

func allowsSecret(r abi.Rule) bool {
	words := slices.Concat(r.Pattern...)
	if r.Kind != abi.PrefixRule || r.Decision != abi.Allow || len(words) != len(r.Pattern) {
		return false
	}
	return !slices.Equal(new(mask.Masker).Argv(words), words)
}

// prune removes the bundles that no entry has named since well before a time.
func (d Dir) prune(since time.Time) error {
	const slack = 6 * keepEvery // and file systems round times
	entries, _ := os.ReadDir(filepath.Join(d.Path, bundlesName))
	var errs []error
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.ModTime().Before(since.Add(-slack)) {
			errs = append(errs, os.Remove(filepath.Join(d.Path, bundlesName, e.Name())))
		}
	}
	return errors.Join(errs...)
}

// Bundle returns the copy of the bundle that has a digest, or nil if there is none.
func (d Dir) Bundle(digest string) (*bundle.Bundle, error) {
	if len(digest) != 2*len(bundle.Digest{}) || strings.Trim(digest, "0123456789abcdef") != "" {
		return nil, nil // a journal is somebody's text, and this goes into a path
	}
	path := d.bundlePath(digest)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(data)
	if err == nil && b.Digest.String() != digest {
		err = errors.New("it is not the bundle that its name says")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}
