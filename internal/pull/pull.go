// Package pull replaces a layer's bundle with a newer one that is signed.
//
// The bundle's file is only ever replaced whole, and only by one that has passed
// every check. Deciding takes no lock, so it never waits for a pull, and a pull that
// fails or is killed changes no decision.
package pull

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// A Source returns the bundle on offer, and a tag for it. Given the tag of the one
// in force, it may return no bundle to say that nothing has changed.
type Source func(ctx context.Context, have Tag) (*bundle.Bundle, Tag, error)

// File returns the source of a bundle that something else has fetched.
func File(path string) Source {
	return func(context.Context, Tag) (*bundle.Bundle, Tag, error) {
		b, err := sources.Loader{}.Open(path)
		return b, Tag{}, err
	}
}

// A Target is where a layer keeps its bundle, its allowed_signers file, and the
// bundle's [signing.Receipt].
type Target struct{ Path, Signers, Receipt string }

// A Result is the bundle in force after a pull.
type Result struct {
	Bundle  *bundle.Bundle
	Signer  signing.Signer
	Changed bool
}

// Pull puts what source offers in force, if it is signed, newer and able to run.
// Either way it records how that went.
func (t Target) Pull(ctx context.Context, source Source) (Result, error) {
	// Whoever can open the lock can hold it, and so keep updates away.
	lock, err := lockedfile.OpenFile(t.beside(".pull.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return Result{}, err
	}
	defer lock.Close()
	t.sweep()
	status := t.Status()
	result, err := t.update(ctx, source, &status)
	if now := time.Now(); err != nil {
		status.Failed, status.Error = now, err.Error()
	} else {
		status.Checked, status.Failed, status.Error = now, time.Time{}, ""
		status.Release = releaseOf(result.Bundle)
		err = t.keepReceipt(result.Bundle)
	}
	return result, errors.Join(err, t.record(status))
}

func (t Target) update(ctx context.Context, source Source, status *Status) (Result, error) {
	current, floor := t.current(status.Release)
	var have Tag
	if current.Bundle != nil && floor == status.Release {
		have = status.Tag
	}
	b, tag, err := source(ctx, have)
	if err != nil || b == nil {
		return current, err
	}
	signer, err := signing.Verify(b, t.Signers)
	if err == nil {
		err = floor.admits(releaseOf(b))
	}
	if err != nil {
		return current, err
	}
	if current.Bundle == nil || current.Bundle.Digest != b.Digest || string(current.Bundle.Signature) != string(b.Signature) {
		if err := try(b); err != nil {
			return current, fmt.Errorf("the bundle does not run: %w", err)
		}
		if err := atomicfile.Write(t.Path, b.WithSignature(b.Signature), 0o644); err != nil {
			return current, err
		}
		current = Result{b, signer, true}
	}
	status.Tag = tag
	return current, nil
}

// current returns the bundle in force, if there is one, and the release that the
// next must not fall below. A file that is damaged, or whose signer is no longer
// allowed, is no way back: then the last release recorded is the floor.
func (t Target) current(recorded Release) (Result, Release) {
	b, err := sources.Loader{}.Open(t.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, Release{}
	}
	if err != nil {
		return Result{}, recorded
	}
	signer, err := signing.Verify(b, t.Signers)
	if err != nil {
		return Result{}, recorded
	}
	return Result{Bundle: b, Signer: signer}, releaseOf(b)
}

// A Release identifies a bundle. The zero value is none.
type Release struct {
	Name    string `json:"name,omitempty"`
	Version uint64 `json:"version"`
	Digest  string `json:"digest,omitempty"`
}

func releaseOf(b *bundle.Bundle) Release { return Release{b.Name, b.Version, b.Digest.String()} }

// admits reports why next cannot follow r. A signature is good for ever, so only
// this keeps a host from serving an old policy, or one meant for others.
func (r Release) admits(next Release) error {
	switch {
	case r == Release{}, r == next:
		return nil
	case r.Name != "" && next.Name != r.Name:
		return fmt.Errorf("the bundle is named %q, and the one here %q", next.Name, r.Name)
	case next.Version < r.Version:
		return fmt.Errorf("rollback refused: version %d is lower than version %d", next.Version, r.Version)
	case next.Version == r.Version:
		return fmt.Errorf("version %d is already here, with other content; build with a higher --version", r.Version)
	}
	return nil
}

// try loads all the modules of b, and has its rules decide something.
func try(b *bundle.Bundle) error {
	engine := wazero.New()
	p, err := policy.New(policy.Options{Engine: engine}, policy.Layer{Name: b.Name, Bundle: b})
	if err != nil {
		return err
	}
	defer p.Close()
	rules, err := p.Rules()
	if err != nil {
		return err
	}
	tried := map[bundle.Digest]bool{}
	for _, r := range rules {
		if r.Kind != abi.Hook || r.Decision != abi.Unmatched {
			continue
		}
		if digest := b.FindHook(r.ID).Digest; !tried[digest] {
			tried[digest] = true
			if err := tryHook(engine, b, r.ID); err != nil {
				return fmt.Errorf("hook %q: %w", r.ID, err)
			}
		}
	}
	action := abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", "git status && rm -r build > log"}}
	_, err = p.Evaluate(action, abi.World{Home: "/home/user", Workspace: "/home/user/project"})
	return err
}

func tryHook(engine runtime.Engine, b *bundle.Bundle, name string) error {
	code, err := b.Hook(name)
	if err != nil {
		return err
	}
	m, err := runtime.LoadHook(engine, code)
	if err != nil {
		return err
	}
	return m.Close()
}

func (t Target) keepReceipt(b *bundle.Bundle) error {
	if !signing.WantsReceipt(b) {
		return nil
	}
	receipt, err := signing.ReceiptFor(b)
	if err != nil {
		return err
	}
	return atomicfile.Write(t.Receipt, receipt, 0o644)
}

func (t Target) beside(name string) string { return filepath.Join(filepath.Dir(t.Path), name) }

// sweep removes what a killed pull left half written.
func (t Target) sweep() {
	entries, _ := os.ReadDir(filepath.Dir(t.Path))
	for _, e := range entries {
		for _, path := range []string{t.Path, t.Receipt, statusName} {
			if strings.HasPrefix(e.Name(), "."+filepath.Base(path)+".") {
				os.Remove(t.beside(e.Name()))
			}
		}
	}
}
