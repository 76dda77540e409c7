//go:build unix

package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/policy"
)

func TestManagedLayerIsCachedOnlyWhereRootAloneCanWrite(t *testing.T) {
	for _, writable := range []string{"", ".", "cache"} {
		dirs, _ := machine(t, "etc/a.rules", `prefix_rule(["a"], "forbidden")`, "etc/config.toml", "std = false", "etc/cache/x", "")
		if writable != "" && os.Chmod(filepath.Join(dirs.Managed, writable), 0o777) != nil {
			t.Fatal("cannot open up", writable)
		}
		c, err := Read(dirs, "")
		if err != nil {
			t.Fatal(err)
		}
		user := sources.Loader{Cache: dirs.State, Native: dirs.State, OneShot: true}
		layers, engine, err := c.Load(t.Context(), user, nil)
		if err != nil {
			t.Fatal(err)
		}
		p, err := policy.New(policy.Options{Engine: engine}, layers...)
		if err != nil {
			t.Fatal(err)
		}
		p.Close()
		entries, _ := filepath.Glob(filepath.Join(dirs.Managed, "cache", "*", "*"))
		cached := writable == "" && os.Geteuid() == 0 // anyone else's files are that user's to write
		if exists(dirs.State) || cached != (len(entries) > 0) {
			t.Errorf("with %q writable, the layer's cache has %q; the user's is used: %v", writable, entries, exists(dirs.State))
		}
	}
}
