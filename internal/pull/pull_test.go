package pull

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/policy"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func key(seed byte) ssh.Signer {
	return must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))))
}

// ruleModule returns a module that forbids a program.
func ruleModule(program string) []byte {
	source := compile.Source{Name: "t.rules", Text: fmt.Appendf(nil, "prefix_rule([%q], \"forbidden\")", program)}
	return must(bundle.Open(must(compile.Bundle(compile.Options{}, source)).Bundle)).Module
}

func pack(module []byte, name string, version uint64, hook []byte) []byte {
	return must(bundle.Pack(module, bundle.Manifest{Name: name, Version: version}, map[string][]byte{"unused": hook}))
}

func sign(data []byte, seed byte) []byte {
	return must(signing.Sign(must(bundle.Open(data)), key(seed)))
}

// published returns a good release, which forbids the program "v" and its version.
func published(version uint64) []byte {
	return sign(pack(ruleModule(fmt.Sprint("v", version)), "acme", version, []byte("a hook's bytes")), 1)
}

func targetIn(dir string) Target {
	return Target{Path: filepath.Join(dir, "policy.wasm"), Signers: filepath.Join(dir, "signers"), Receipt: filepath.Join(dir, "receipt")}
}

func allow(t Target, seed byte) {
	must(0, os.WriteFile(t.Signers, append([]byte("ci "), ssh.MarshalAuthorizedKey(key(seed).PublicKey())...), 0o600))
}

func offer(data []byte) Source {
	return func(context.Context, Tag) (*bundle.Bundle, Tag, error) {
		b, err := bundle.Open(data)
		return b, Tag{}, err
	}
}

func installed(t *testing.T, version uint64) Target {
	target := targetIn(t.TempDir())
	allow(target, 1)
	must(target.Pull(t.Context(), offer(published(version))))
	return target
}

// inForce returns the version that the target has, once it has seen it decide.
func inForce(t *testing.T, target Target) uint64 {
	t.Helper()
	data := must(os.ReadFile(target.Path))
	b := must(bundle.Open(data))
	must(signing.Verify(b, target.Signers))
	p := must(policy.Load(data))
	defer p.Close()
	action := abi.Action{Kind: abi.ExecCommand, Command: []string{fmt.Sprint("v", b.Version)}}
	if v := must(p.Evaluate(action, abi.World{})); v.Decision != abi.Forbidden {
		t.Errorf("version %d says %s", b.Version, v.Decision)
	}
	return b.Version
}

func host(t *testing.T, handler http.HandlerFunc) Source {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return HTTPS(server.Client().Transport, server.URL+"/policy.wasm?token=secret")
}

func serve(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func TestFailureLeavesTheOldPolicy(t *testing.T) {
	next := published(6)
	b := must(bundle.Open(next))
	plain := httptest.NewServer(serve(next))
	defer plain.Close()
	withoutHook := b.Unsigned[:len(b.Unsigned)-len(wasm.AppendCustom(nil, "wasmapprove.hook", []byte("a hook's bytes")))]
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"unsigned":          {serve(b.Unsigned), "not signed"},
		"unknown signer":    {serve(sign(next, 2)), "unknown signer"},
		"moved signature":   {serve(must(bundle.Open(published(7))).WithSignature(b.Signature)), "does not match"},
		"section after":     {serve(wasm.AppendCustom(slices.Clone(next), "extra", nil)), "does not belong"},
		"section before":    {serve(append(wasm.AppendCustom(b.Unsigned, "extra", nil), next[len(b.Unsigned):]...)), "does not belong"},
		"section removed":   {serve(slices.Concat(withoutHook, next[len(b.Unsigned):])), "missing"},
		"rollback":          {serve(published(4)), "rollback refused"},
		"same version":      {serve(sign(pack(ruleModule("x"), "acme", 5, []byte("h")), 1)), "other content"},
		"another policy":    {serve(sign(pack(ruleModule("x"), "staging", 9, []byte("h")), 1)), `named "staging"`},
		"does not run":      {serve(sign(pack([]byte("\x00asm\x01\x00\x00\x00"), "acme", 9, []byte("h")), 1)), "does not run"},
		"truncated file":    {serve(next[:len(next)/2]), "truncated"},
		"a login page":      {serve([]byte("<html>Sign in</html>")), "not a wasmapprove bundle"},
		"not found":         {http.NotFound, "404"},
		"unasked 304":       {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) }, "304"},
		"redirect to http":  {http.RedirectHandler(plain.URL, http.StatusFound).ServeHTTP, "not https"},
		"endless redirects": {http.RedirectHandler("/again", http.StatusFound).ServeHTTP, "too often"},
		"too large":         {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99999999") }, "limit"},
		"truncated download": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(next)))
			_, _ = w.Write(b.Unsigned)
		}, "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			target := installed(t, 5)
			_, err := target.Pull(t.Context(), host(t, c.handler))
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
				t.Fatalf("got %v, want %q", err, c.want)
			}
			if s := target.Status(); inForce(t, target) != 5 || s.Error != err.Error() || s.Checked.IsZero() {
				t.Errorf("the old policy is gone, or the status is wrong: %+v", s)
			}
			must(target.Pull(t.Context(), offer(next)))
			if s := target.Status(); inForce(t, target) != 6 || s.Error != "" {
				t.Errorf("no recovery: %+v", s)
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	source := host(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if _, _, err := source(ctx, Tag{}); err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("got %v", err)
	}
}

func TestAnyFlippedByteIsRefused(t *testing.T) {
	target, next := installed(t, 5), published(6)
	module := len(must(bundle.Open(next)).Module)
	for i := range next {
		for bit := range 8 {
			if i < module && bit != i%8 { // there, one digest stands behind every bit
				continue
			}
			next[i] ^= 1 << bit
			if b, err := bundle.Open(next); err == nil {
				if _, err := signing.Verify(b, target.Signers); err == nil {
					t.Fatalf("bit %d of byte %d is free", bit, i)
				}
			}
			next[i] ^= 1 << bit
		}
	}
	next[bytes.Index(next, []byte("a hook's bytes"))] ^= 1
	if _, err := target.Pull(t.Context(), offer(next)); err == nil || inForce(t, target) != 5 {
		t.Error("a flipped byte of a hook was accepted")
	}
}

func TestConditionalRequests(t *testing.T) {
	for _, validator := range []string{"ETag", "Last-Modified"} {
		target, version, asked := installed(t, 5), uint64(6), ""
		source := host(t, func(w http.ResponseWriter, r *http.Request) {
			data, modified := published(version), time.Unix(int64(version), 0)
			if validator == "ETag" {
				w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
			}
			asked = r.Header.Get("If-None-Match") + r.Header.Get("If-Modified-Since")
			http.ServeContent(w, r, "", modified, bytes.NewReader(data))
		})
		step := func(what string, changed, conditional bool) {
			r := must(target.Pull(t.Context(), source))
			if r.Changed != changed || (asked != "") != conditional || inForce(t, target) != version {
				t.Errorf("%s, %s: changed is %t, and the request had %q", validator, what, r.Changed, asked)
			}
		}
		step("first", true, false)
		step("again", false, true)
		version++
		step("newer", true, true)
		must(0, os.Truncate(target.Path, 100))
		step("damaged here", true, false)
	}
}

func TestNoRollbackThroughDamageOrANewKey(t *testing.T) {
	target := installed(t, 5)
	allow(target, 2)
	if _, err := target.Pull(t.Context(), offer(sign(published(4), 2))); err == nil {
		t.Error("a new key allowed a rollback")
	}
	must(target.Pull(t.Context(), offer(sign(published(5), 2))))
	inForce(t, target)
	must(0, os.Truncate(target.Path, 0))
	if _, err := target.Pull(t.Context(), offer(sign(published(4), 2))); err == nil {
		t.Error("damage allowed a rollback")
	}
}

func TestReceiptVouchesForOneBundle(t *testing.T) {
	target, hook := installed(t, 5), make([]byte, 1<<20)
	data := sign(pack(ruleModule("v6"), "acme", 6, hook), 1)
	b := must(target.Pull(t.Context(), offer(data))).Bundle
	receipt := signing.Receipt(must(os.ReadFile(target.Receipt)))
	if _, err := receipt.Verify(must(bundle.Open(published(7))), target.Signers); err != nil {
		t.Errorf("a stale receipt stands in the way: %v", err)
	}
	other := must(bundle.Open(pack(ruleModule("x"), "acme", 6, hook)))
	for name, bad := range map[string][]byte{"other rules": other.WithSignature(b.Signature), "another signer": sign(data, 2), "no signature": b.Unsigned} {
		if _, err := receipt.Verify(must(bundle.Open(bad)), target.Signers); err == nil {
			t.Errorf("the receipt vouches for %s", name)
		}
	}
	data[len(b.Unsigned)-1] ^= 1
	damaged := must(bundle.Open(data))
	if _, err := receipt.Verify(damaged, target.Signers); err != nil || damaged.CheckHooks() == nil {
		t.Errorf("a hook's module is to be checked when it is used, and not before: %v", err)
	}
	must(0, os.WriteFile(target.Path, data, 0o600))
	data[len(b.Unsigned)-1] ^= 1
	if !must(target.Pull(t.Context(), offer(data))).Changed {
		t.Error("a pull does not mend a damaged hook")
	}
}

const pullerVariable = "WASMAPPROVE_TEST_PULL_INTO"

// TestMain is also a process that pulls one large release after another.
func TestMain(m *testing.M) {
	if dir := os.Getenv(pullerVariable); dir != "" {
		target := targetIn(dir)
		first := must(bundle.Open(must(os.ReadFile(target.Path)))).Version + 1
		for version := first; version < first+200; version++ {
			data := sign(pack(ruleModule(fmt.Sprint("v", version)), "acme", version, make([]byte, 8<<20)), 1)
			must(target.Pull(context.Background(), offer(data)))
		}
		return
	}
	m.Run()
}

func TestKillInMidSwap(t *testing.T) {
	target := installed(t, 5)
	halfWritten := func() bool { return len(must(filepath.Glob(target.beside(".policy.wasm.*")))) > 0 }
	for !halfWritten() { // until a kill lands before the swap is complete
		puller := exec.CommandContext(t.Context(), os.Args[0])
		puller.Env = append(os.Environ(), pullerVariable+"="+filepath.Dir(target.Path))
		must(0, puller.Start())
		exited := make(chan error, 1)
		go func() { exited <- puller.Wait() }()
		for !halfWritten() && len(exited) == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		if len(exited) > 0 {
			t.Fatalf("the puller was never seen to swap: %v", <-exited)
		}
		must(0, puller.Process.Kill())
		if err := <-exited; err == nil {
			t.Fatal("the puller outlived the kill")
		}
	}
	version := inForce(t, target)
	if recorded := target.Status().Release.Version; version != recorded {
		t.Errorf("version %d is in force, and the last whole pull was of %d", version, recorded)
	}
	must(target.Pull(t.Context(), offer(published(version+1))))
	if inForce(t, target) != version+1 || halfWritten() {
		t.Error("the next pull did not take over, or left the half-written file")
	}
}
