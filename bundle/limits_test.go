//go:build limits

package bundle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
)

func TestLimitOfSize(t *testing.T) {
	const some = abi.MaxBundleBytes / 2
	sized := func(n int) map[string][]byte { return map[string][]byte{"h": make([]byte, n)} }
	most := some + abi.MaxBundleBytes - len(pack(t, manifest, sized(some)))
	if data := pack(t, manifest, sized(most)); len(data) != abi.MaxBundleBytes || open(t, data).CheckHooks() != nil {
		t.Errorf("a bundle of %d bytes does not open whole", len(data))
	}
	if _, err := bundle.Pack(module, manifest, sized(most+1)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("a byte more gave %v", err)
	}
}

func TestLimitOfHooks(t *testing.T) {
	shared, hooks := make([]byte, 60<<20), map[string][]byte{}
	for i := range 1024 {
		hooks[fmt.Sprint(i)] = shared
	}
	if b := open(t, pack(t, manifest, hooks)); len(b.Hooks) != 1024 || b.CheckHooks() != nil {
		t.Errorf("%d hooks do not open whole", len(b.Hooks))
	}
	hooks["more"] = shared
	if _, err := bundle.Pack(module, manifest, hooks); err == nil || !strings.Contains(err.Error(), "1024 hooks") {
		t.Errorf("a hook more gave %v", err)
	}
}
