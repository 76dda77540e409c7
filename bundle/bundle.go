// Package bundle reads and writes the one file that a policy ships as.
//
// A bundle is a valid WebAssembly module: the rule module itself, followed by
// these custom sections, in this order and with nothing between or after them.
//
//	wasmapprove.manifest   JSON; it has the SHA-256 of each hook's module
//	wasmapprove.digest     the SHA-256 of all the bytes before this section
//	wasmapprove.hook       a hook's module; one section for each distinct module
//	wasmapprove.signature  optional; it covers all the bytes before this section
//
// So the digest stands for the whole bundle, hooks included, and yet a hook's
// megabytes are not even read until [Bundle.Hook] asks for them.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

const (
	manifestSection  = "wasmapprove.manifest"
	digestSection    = "wasmapprove.digest"
	hookSection      = "wasmapprove.hook"
	signatureSection = "wasmapprove.signature"
)

// The ways in which bytes fail to be a bundle.
var (
	ErrForeign = errors.New("not a wasmapprove bundle")
	ErrDamaged = errors.New("damaged bundle")
)

// A Digest is a SHA-256 sum.
type Digest [sha256.Size]byte

// String returns d in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// A Bundle is a view of the bytes given to [Open], which must not change.
type Bundle struct {
	Manifest
	Module []byte // the rule module
	Hooks  []Hook // those with a module, sorted by name

	// Digest identifies the content. Signing does not change it.
	Digest Digest

	// Unsigned is the file less its signature section: what a signature covers.
	Unsigned []byte

	// Signature is the body of the signature section, unchecked, or nil.
	Signature []byte

	covered int       // how many bytes Digest is the sum of
	hashed  hash.Hash // has taken those in
}

// A Hook describes the module of one hook.
type Hook struct {
	Name   string
	Size   int
	Digest Digest

	module []byte
}

// Pack makes a bundle of a rule module and the modules of its hooks, by name.
// The same arguments give the same bytes.
func Pack(module []byte, m Manifest, hooks map[string][]byte) ([]byte, error) {
	if _, err := wasm.Sections(module); err != nil {
		return nil, fmt.Errorf("rule module: %w", err)
	}
	var list []Hook
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		h := Hook{Name: name, Size: len(hooks[name]), module: hooks[name]}
		if i := slices.IndexFunc(list, func(other Hook) bool { return other.Is(h.module) }); i >= 0 {
			h.Digest = list[i].Digest
		} else {
			h.Digest = sha256.Sum256(h.module)
		}
		list = append(list, h)
	}
	data := wasm.AppendCustom(slices.Clip(module), manifestSection, m.encode(list))
	digest := sha256.Sum256(data)
	data = wasm.AppendCustom(data, digestSection, digest[:])
	for _, h := range distinct(list) {
		data = wasm.AppendCustom(data, hookSection, h.module)
	}
	if _, err := Open(data); err != nil {
		return nil, err
	}
	return data, nil
}

func firstWith(hooks []Hook, d Digest) int {
	return slices.IndexFunc(hooks, func(h Hook) bool { return h.Digest == d })
}

// distinct returns the first hook to have each module.
func distinct(hooks []Hook) (first []Hook) {
	for i, h := range hooks {
		if firstWith(hooks, h.Digest) == i {
			first = append(first, h)
		}
	}
	return first
}

// Open checks data against its digest and returns a view of it. The modules of
// hooks are checked when they are asked for, or by [Bundle.CheckHooks].
func Open(data []byte) (*Bundle, error) {
	if len(data) > abi.MaxBundleBytes {
		return nil, fmt.Errorf("bundle is larger than the limit of %d MiB", abi.MaxBundleBytes>>20)
	}
	sections, err := wasm.Sections(data)
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrForeign)
	case errors.Is(err, wasm.ErrHeader):
		return nil, fmt.Errorf("%w: %w", ErrForeign, err)
	case errors.Is(err, wasm.ErrTruncated):
		return nil, fmt.Errorf("%w: it is truncated", ErrDamaged)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	i := slices.IndexFunc(sections, func(s wasm.Section) bool { return s.Name == manifestSection })
	if i < 0 {
		return nil, fmt.Errorf("%w: the module has no manifest, so it is truncated or was made by another tool", ErrForeign)
	}
	manifest := sections[i]
	b := &Bundle{Module: data[:manifest.Start:manifest.Start], hashed: sha256.New(), covered: manifest.End}
	b.hashed.Write(data[:b.covered])
	b.hashed.Sum(b.Digest[:0])
	if b.Manifest, b.Hooks, err = decodeManifest(manifest.Body); err != nil {
		return nil, err
	}
	if err := b.readTrailer(&trailer{data, sections[i+1:]}); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return b, nil
}

// A trailer is the sections after the manifest, which the digest does not cover.
type trailer struct {
	data     []byte
	sections []wasm.Section
}

// next takes the next section if it has this name and is written as Pack would.
func (t *trailer) next(name string) (body []byte, ok bool) {
	if len(t.sections) == 0 {
		return nil, false
	}
	s := t.sections[0]
	if !bytes.HasPrefix(t.data[s.Start:], wasm.AppendCustomHeader(nil, name, len(s.Body))) {
		return nil, false
	}
	t.sections = t.sections[1:]
	return s.Body, true
}

func (b *Bundle) readTrailer(t *trailer) error {
	switch digest, ok := t.next(digestSection); {
	case !ok:
		return errors.New("its digest is missing")
	case !bytes.Equal(digest, b.Digest[:]):
		return errors.New("its content does not match its digest")
	}
	for i := range b.Hooks {
		h := &b.Hooks[i]
		if h.module = b.Hooks[firstWith(b.Hooks, h.Digest)].module; h.module == nil {
			h.module, _ = t.next(hookSection)
		}
		if h.module == nil || len(h.module) != h.Size {
			return fmt.Errorf("the module of hook %q is missing or truncated", h.Name)
		}
	}
	b.Unsigned = slices.Clip(t.data)
	if len(t.sections) > 0 {
		b.Unsigned = slices.Clip(t.data[:t.sections[0].Start])
		b.Signature, _ = t.next(signatureSection)
	}
	if len(t.sections) > 0 {
		return errors.New("it ends in a section that does not belong to it")
	}
	return nil
}

// FindHook returns the named hook, or the zero value if it has no module.
func (b *Bundle) FindHook(name string) Hook {
	if i := slices.IndexFunc(b.Hooks, func(h Hook) bool { return h.Name == name }); i >= 0 {
		return b.Hooks[i]
	}
	return Hook{}
}

// Hook returns the module of the named hook, once it has checked its digest.
func (b *Bundle) Hook(name string) ([]byte, error) {
	h := b.FindHook(name)
	if h.module == nil {
		return nil, fmt.Errorf("%w: it has no module for hook %q", ErrDamaged, name)
	}
	if sha256.Sum256(h.module) != h.Digest {
		return nil, fmt.Errorf("%w: the module of hook %q does not match its digest", ErrDamaged, name)
	}
	return h.module, nil
}

// Is reports whether the module of h has these bytes. For a caller that holds the
// original, that is a quicker check than the digest.
func (h *Hook) Is(module []byte) bool { return bytes.Equal(h.module, module) }

// CheckHooks checks the module of every hook against its digest.
func (b *Bundle) CheckHooks() error {
	for _, h := range distinct(b.Hooks) {
		if _, err := b.Hook(h.Name); err != nil {
			return err
		}
	}
	return nil
}

// WithSignature returns the bytes of b with signature in place of any it has.
func (b *Bundle) WithSignature(signature []byte) []byte {
	return wasm.AppendCustom(b.Unsigned, signatureSection, signature)
}

// UnsignedSum returns the SHA-256 of b.Unsigned. It goes on from where [Open]
// stopped, so that no byte is hashed twice.
func (b *Bundle) UnsignedSum() Digest {
	if cloner, ok := b.hashed.(hash.Cloner); ok {
		if h, err := cloner.Clone(); err == nil {
			h.Write(b.Unsigned[b.covered:])
			return Digest(h.Sum(nil))
		}
	}
	return sha256.Sum256(b.Unsigned)
}
