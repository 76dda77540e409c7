package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/policy"
)

// Signed reports whether the layer names signers. Then it loads only bundles that
// one of them has signed.
func (l *Layer) Signed() bool { return l.AllowedSigners != nil }

// BundlePath returns the path of the layer's own bundle, which a pull replaces.
func (l *Layer) BundlePath() string { return filepath.Join(l.Dir, bundleName) }

// ReceiptPath returns where a pull leaves the [signing.Receipt] of that bundle.
func (l *Layer) ReceiptPath() string { return filepath.Join(l.Dir, "policy.receipt") }

func (f *File) checkSigned() error {
	switch {
	case f.AllowedSigners != nil && len(f.Rules) > 0:
		return errors.New("a layer with allowed_signers loads only signed bundles: build its rules into one")
	case f.URL == nil:
		return nil
	case f.AllowedSigners == nil:
		return errors.New("url needs allowed_signers, to say whose bundles to accept")
	}
	if u, err := url.Parse(*f.URL); err != nil || u.Scheme != "https" || u.Host == "" {
		return errors.New("url must be an address that starts with https://")
	}
	return nil
}

// keepSigned drops the sources of a layer that names signers. Such a layer needs
// a bundle: to lose the file must not be a way to lose the policy.
func (l *Layer) keepSigned(home string) error {
	if !l.Signed() {
		return nil
	}
	path, err := l.path(*l.AllowedSigners, home)
	l.AllowedSigners, l.Ignored, l.Rules = &path, l.Rules, nil
	if (l.URL != nil || len(l.Bundles) == 0) && !slices.Contains(l.Bundles, l.BundlePath()) {
		l.Bundles = slices.Insert(l.Bundles, 0, l.BundlePath())
	}
	return err
}

// open opens a bundle of the layer, and verifies it if the layer names signers.
func (l *Layer) open(loader sources.Loader, path string) (*bundle.Bundle, error) {
	b, err := loader.Open(path)
	switch {
	case !l.Signed():
		return b, err
	case errors.Is(err, fs.ErrNotExist) && path == l.BundlePath():
		return nil, fmt.Errorf("%s is not there yet: run `wasmapprove pull`", path)
	case err != nil:
		return nil, err
	}
	if _, err := l.receipt(b).Verify(b, *l.AllowedSigners); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// receipt returns the layer's receipt, if b has a use for it. It is beside
// config.toml, so whoever could plant one could as well name other signers.
func (l *Layer) receipt(b *bundle.Bundle) signing.Receipt {
	if !signing.WantsReceipt(b) || l.Level == policy.Managed && (UserWritable(l.Dir) || UserWritable(l.ReceiptPath())) {
		return nil
	}
	receipt, _ := os.ReadFile(l.ReceiptPath()) // without it, every byte is hashed
	return receipt
}
