// Package signing signs bundles with SSH keys, and checks who signed one.
//
// The signature section holds an armored SSHSIG signature, in the namespace
// [Namespace], of all the bytes before that section.
package signing

import (
	"bytes"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/sshsig"
)

// Namespace keeps a signature made for anything else from passing for a bundle's.
const Namespace = "wasmapprove"

// maxFileBytes bounds a key, a signature or a list of signers.
const maxFileBytes = 4 << 20

// ErrUnsigned says that a bundle has no signature.
var ErrUnsigned = errors.New("the bundle is not signed")

// A Signer is who signed a bundle.
type Signer struct {
	Principal   string `json:"principal,omitempty"` // known only from a list of signers
	KeyType     string `json:"key_type"`
	Fingerprint string `json:"fingerprint"`
}

func (s Signer) String() string {
	if s.Principal == "" {
		return s.KeyType + " " + s.Fingerprint
	}
	return s.Principal + " (" + s.KeyType + " " + s.Fingerprint + ")"
}

func signerOf(sig *sshsig.Signature, principal string) Signer {
	key := sshsig.Plain(sig.Key)
	return Signer{principal, key.Type(), ssh.FingerprintSHA256(key)}
}

// Sign returns the bytes of b, signed by key in place of any other signature.
func Sign(b *bundle.Bundle, key ssh.Signer) ([]byte, error) {
	sig, err := sshsig.Sign(key, Namespace, sum(b, sshsig.SHA256))
	if err != nil {
		return nil, err
	}
	return b.WithSignature(sig.Armor()), nil
}

// Attach is like [Sign], with a signature that ssh-keygen has written to a file.
func Attach(b *bundle.Bundle, path string) ([]byte, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	sig, err := sshsig.Parse(text)
	if err == nil {
		err = check(b, sig)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b.WithSignature(sig.Armor()), nil
}

// Identify returns the key that signed b, which may be anyone's.
func Identify(b *bundle.Bundle) (Signer, error) {
	sig, err := signature(b)
	if err != nil {
		return Signer{}, err
	}
	return signerOf(sig, ""), check(b, sig)
}

// Verify returns who signed b, if the allowed_signers file at path allows it now.
func Verify(b *bundle.Bundle, path string) (Signer, error) { return Receipt(nil).Verify(b, path) }

// Verify is like the function [Verify], which it falls back on if r is not for b.
func (r Receipt) Verify(b *bundle.Bundle, path string) (Signer, error) {
	text, err := readFile(path)
	var signers *sshsig.Signers
	if err == nil {
		signers, err = sshsig.ParseSigners(path, text)
	}
	if err != nil {
		return Signer{}, fmt.Errorf("cannot read the allowed signers: %w", err)
	}
	sig, err := signature(b)
	if err != nil {
		return Signer{}, err
	}
	principal, err := signers.Allow(sig, time.Now())
	if err == nil && !r.proves(b, sig) {
		err = check(b, sig)
	}
	if err != nil {
		return Signer{}, err
	}
	return signerOf(sig, principal), nil
}

// signature takes only one spelling, so that no byte of a signed file is free.
func signature(b *bundle.Bundle) (*sshsig.Signature, error) {
	if b.Signature == nil {
		return nil, ErrUnsigned
	}
	sig, err := sshsig.Parse(b.Signature)
	if err == nil && !bytes.Equal(sig.Armor(), b.Signature) {
		err = errors.New("the signature is damaged")
	}
	return sig, err
}

func check(b *bundle.Bundle, sig *sshsig.Signature) error {
	if sig.Namespace != Namespace {
		return fmt.Errorf("the signature is for the namespace %.64q, and not %q", sig.Namespace, Namespace)
	}
	return sig.Verify(sum(b, sig.Hash))
}

// sum returns the hash of the bytes that a signature covers.
func sum(b *bundle.Bundle, hash string) []byte {
	if hash == sshsig.SHA512 {
		s := sha512.Sum512(b.Unsigned)
		return s[:]
	}
	s := b.UnsignedSum()
	return s[:]
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return data, err
}
