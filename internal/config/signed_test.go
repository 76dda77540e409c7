//go:build unix

package config

import (
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/codegen"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/sshsig"
)

// forgery returns a list of signers, a bundle with the signature of another, and
// the receipt that says that the signature is its own.
func forgery(t *testing.T) (signers, forged, receipt string) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	open := func(data []byte, err error) *bundle.Bundle {
		check(err)
		b, err := bundle.Open(data)
		check(err)
		return b
	}
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	check(err)
	module, _, err := codegen.Emit(nil)
	check(err)
	hooks := map[string][]byte{"large": make([]byte, 1<<20)}
	signed := open(signing.Sign(open(bundle.Pack(module, bundle.Manifest{Name: "signed"}, hooks)), key))
	other := open(bundle.Pack(module, bundle.Manifest{Name: "other"}, hooks))
	sum := signed.UnsignedSum()
	return "ci " + string(ssh.MarshalAuthorizedKey(key.PublicKey())), string(other.WithSignature(signed.Signature)),
		string(other.Digest[:]) + string(sum[:])
}

func TestManagedLayerIgnoresAReceiptThatAUserCouldWrite(t *testing.T) {
	signers, forged, receipt := forgery(t)
	for _, c := range []struct {
		layer, writable string
		believed        bool
	}{
		{"etc", "policy.receipt", false},
		{"etc", ".", false},
		{"etc", "", os.Geteuid() == 0}, // anyone else's files are that user's to write
		{"user", "policy.receipt", true},
	} {
		dirs, repo := machine(t, c.layer+"/config.toml", "allowed_signers = 'signers'",
			c.layer+"/signers", signers, c.layer+"/policy.wasm", forged, c.layer+"/policy.receipt", receipt)
		if c.writable != "" {
			if err := os.Chmod(filepath.Join(filepath.Dir(repo), c.layer, c.writable), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		conf, err := Read(dirs, "")
		if err != nil {
			t.Fatal(err)
		}
		l := map[string]*Layer{"etc": &conf.Managed, "user": &conf.User}[c.layer]
		if _, err = l.open(sources.Loader{}, l.BundlePath()); c.believed && err != nil || !c.believed && !errors.Is(err, sshsig.ErrInvalid) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
