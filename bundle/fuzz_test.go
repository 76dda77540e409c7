package bundle_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"testing"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// seal returns a module with any manifest, and the right digest.
func seal(module, manifest []byte) []byte {
	b := wasm.AppendCustom(slices.Clip(module), "wasmapprove.manifest", manifest)
	sum := sha256.Sum256(b)
	return wasm.AppendCustom(b, "wasmapprove.digest", sum[:])
}

// FuzzOpen seals what it is given, so that the digest stops nothing. A bundle that
// opens must say what encoding/json reads, and have no byte that is unaccounted for.
func FuzzOpen(f *testing.F) {
	for _, data := range [][]byte{pack(f, manifest, nil), open(f, pack(f, manifest, hooks)).WithSignature([]byte("signed"))} {
		sections, _ := wasm.Sections(data)
		i := slices.IndexFunc(sections, func(s wasm.Section) bool { return s.Name != "" })
		f.Add(module, sections[i].Body, data[sections[i+1].End:])
	}
	f.Fuzz(func(t *testing.T, module, manifest, trailer []byte) {
		rebuilt := seal(module, manifest)
		data := slices.Concat(rebuilt, trailer)
		b, err := bundle.Open(data)
		if err != nil || b.CheckHooks() != nil || !bytes.Equal(b.Module, module) {
			return
		}
		checkManifest(t, b, manifest)
		hooks, stored := map[string][]byte{}, map[bundle.Digest]bool{}
		for _, h := range b.Hooks {
			if hooks[h.Name], err = b.Hook(h.Name); err != nil || sha256.Sum256(hooks[h.Name]) != h.Digest {
				t.Fatalf("hook %q is not the one that the manifest names: %v", h.Name, err)
			}
			if !stored[h.Digest] {
				rebuilt, stored[h.Digest] = wasm.AppendCustom(rebuilt, "wasmapprove.hook", hooks[h.Name]), true
			}
		}
		if !bytes.Equal(b.Unsigned, rebuilt) || b.UnsignedSum() != sha256.Sum256(rebuilt) {
			t.Error("a signature would cover other bytes than the content")
		}
		if !bytes.Equal(data, rebuilt) && !bytes.Equal(data, b.WithSignature(b.Signature)) {
			t.Error("the file is more than its content and its signature")
		}
		if packed, err := bundle.Pack(b.Module, b.Manifest, hooks); err != nil || open(t, packed).Manifest != b.Manifest {
			t.Errorf("its parts do not pack again: %v", err)
		}
	})
}

// checkManifest leaves out keys in upper case, which only encoding/json would take.
func checkManifest(t *testing.T, b *bundle.Bundle, text []byte) {
	var want struct {
		bundle.Manifest
		Hooks []struct{ Name string }
	}
	if json.Unmarshal(text, &want) != nil || !bytes.Equal(bytes.ToLower(bytes.ToUpper(text)), text) {
		return
	}
	sameName := func(h bundle.Hook, w struct{ Name string }) bool { return h.Name == w.Name }
	if b.Manifest != want.Manifest || !slices.EqualFunc(b.Hooks, want.Hooks, sameName) {
		t.Errorf("got %+v with %d hooks, want %+v", b.Manifest, len(b.Hooks), want)
	}
}
