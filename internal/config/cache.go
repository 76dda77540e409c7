package config

import (
	"os"
	"path/filepath"

	"github.com/wasmapprove/wasmapprove/internal/sources"
)

// ManagedLoader returns what takes the place of the user's loader for the managed
// layer. Its cache is in the layer's directory, so whoever could write to it could as
// well change the rules. An administrator's process fills it, and others only read.
func (c *Config) ManagedLoader(user sources.Loader) sources.Loader {
	loader, l := sources.Loader{OneShot: user.OneShot}, &c.Managed
	if len(l.Rules)+len(l.Bundles) == 0 || UserWritable(l.Dir) {
		return loader
	}
	info, err := os.Stat(l.Dir)
	dir := filepath.Join(l.Dir, "cache")
	usable := func(name string) string {
		path := filepath.Join(dir, name)
		if err != nil || UserWritable(dir) || os.MkdirAll(path, info.Mode()&0o755) != nil || UserWritable(path) {
			return ""
		}
		return path
	}
	loader.Cache, loader.Native = usable("rules"), usable("native")
	return loader
}
