package bundle_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
)

var (
	module   = wasmtest.Answering(`{"hits":[]}`)
	silent   = wasmtest.Answering(`{}`)
	hooks    = map[string][]byte{"b": silent, "a": wasmtest.Answering(`{"decision":"allow"}`), `c "é"`: silent}
	manifest = bundle.Manifest{Name: `team <"é">`, Version: 1<<64 - 1, Rules: 12}
)

func pack(t testing.TB, m bundle.Manifest, hooks map[string][]byte) []byte {
	t.Helper()
	data, err := bundle.Pack(module, m, hooks)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func open(t testing.TB, data []byte) *bundle.Bundle {
	t.Helper()
	b, err := bundle.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestRoundTrip(t *testing.T) {
	m := manifest
	for _, trait := range reflect.ValueOf(&m.Traits).Elem().Fields() {
		trait.SetBool(true)
	}
	data := pack(t, m, hooks)
	b := open(t, data)
	if b.Manifest != m || !bytes.Equal(b.Module, module) || len(b.Hooks) != len(hooks) {
		t.Errorf("got %+v", b)
	}
	if &b.Module[0] != &data[0] {
		t.Error("Open copied the module")
	}
	for name, want := range hooks {
		if got, err := b.Hook(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("Hook(%q) = %q, %v", name, got, err)
		}
	}
	if b.Hooks[0].Is(silent) || !b.Hooks[1].Is(silent) {
		t.Error("Is does not tell the modules apart")
	}
	if _, err := b.Hook("d"); !errors.Is(err, bundle.ErrDamaged) {
		t.Errorf("a missing hook gave %v", err)
	}
	if n := bytes.Count(data, silent); n != 1 {
		t.Errorf("a module of two hooks is stored %d times", n)
	}
	if _, err := wasm.Scan(data); err != nil {
		t.Errorf("the bundle is no module: %v", err)
	}
	for range 10 {
		if !bytes.Equal(pack(t, m, hooks), data) {
			t.Fatal("the same arguments gave other bytes")
		}
	}
}

func TestDigestStandsForHooks(t *testing.T) {
	a := open(t, pack(t, manifest, map[string][]byte{"h": wasmtest.Answering("1")}))
	b := open(t, pack(t, manifest, map[string][]byte{"h": wasmtest.Answering("2")}))
	if a.Digest == b.Digest {
		t.Error("bundles with different hooks have one digest")
	}
}

func TestAnyDamageIsAnError(t *testing.T) {
	data := pack(t, manifest, hooks)
	for i := range data {
		if _, err := bundle.Open(data[:i]); err == nil {
			t.Errorf("the first %d bytes open", i)
		}
		for bit := range 8 {
			damaged := slices.Clone(data)
			damaged[i] ^= 1 << bit
			if b, err := bundle.Open(damaged); err == nil && b.CheckHooks() == nil {
				t.Errorf("bit %d of byte %d is not checked", bit, i)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	data := pack(t, manifest, nil)
	sealed := func(manifest string) []byte { return seal(module, []byte(manifest)) }
	hook := `{"name":"h","sha256":"` + strings.Repeat("0", 64) + `"}`
	for want, data := range map[string][]byte{
		"not a wasmapprove bundle: the file is empty":           nil,
		"not a wasmapprove bundle: not a WebAssembly module":    []byte("prefix_rule(pattern = [])"),
		"not a wasmapprove bundle: the module has no manifest":  module,
		"damaged bundle: it is truncated":                       data[:len(data)-1],
		"damaged bundle: its content does not match its digest": bytes.Replace(data, []byte("hits"), []byte("hats"), 1),
		"damaged bundle: it ends in a section that does not":    wasm.AppendCustom(slices.Clip(data), "extra", nil),
		"damaged bundle: its manifest names no format":          sealed(`[]`),
		"damaged bundle: its manifest has no digest for hook":   sealed(`{"format":1,"hooks":[{"name":"h"}]}`),
		`damaged bundle: its manifest has hook "h" twice`:       sealed(`{"format":1,"hooks":[` + hook + "," + hook + `]}`),
		"bundle has format 2, and this version":                 sealed(`{"format":2}`),
		"bundle is larger than the limit of 64 MiB":             make([]byte, abi.MaxBundleBytes+1),
	} {
		if _, err := bundle.Open(data); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSignature(t *testing.T) {
	data := pack(t, manifest, hooks)
	unsigned := open(t, data)
	signed := open(t, open(t, unsigned.WithSignature([]byte("first"))).WithSignature([]byte("second")))
	if unsigned.Signature != nil || string(signed.Signature) != "second" {
		t.Errorf("signatures are %q and %q", unsigned.Signature, signed.Signature)
	}
	if !bytes.Equal(signed.Unsigned, data) || signed.Digest != unsigned.Digest {
		t.Error("signing changed the content")
	}
	twice := wasm.AppendCustom(unsigned.WithSignature(nil), "wasmapprove.signature", nil)
	if _, err := bundle.Open(twice); !errors.Is(err, bundle.ErrDamaged) {
		t.Errorf("a section after the signature gave %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, c := range []struct{ rules, hook int }{{20 << 10, 0}, {20 << 10, 4 << 20}, {1 << 20, 0}} {
		hooks := map[string][]byte{"h": wasmtest.Answering(strings.Repeat("h", c.hook))}
		data, err := bundle.Pack(wasmtest.Answering(strings.Repeat("r", c.rules)), manifest, hooks)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprintf("rules=%dK/hook=%dK", c.rules>>10, c.hook>>10), func(b *testing.B) {
			for b.Loop() {
				if _, err := bundle.Open(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
