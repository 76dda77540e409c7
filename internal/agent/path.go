package agent

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// within returns name as seen from dir.
func within(dir, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "~/") {
		return filepath.ToSlash(name)
	}
	return path.Join(dir, name)
}

func expandHome(name string) string {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		return home + name[1:]
	}
	return name
}

// spellings returns names, and whatever else the client may take each to mean.
// Gemini hands paths over as the model wrote them, and tidies them afterwards.
func (c *Call) spellings(names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, filepath.ToSlash(name))
		name = strings.TrimSpace(strings.ReplaceAll(name, "\x00", ""))
		if c.Client == Gemini {
			if rest, ok := strings.CutPrefix(name, "@"); ok {
				name = strings.TrimLeft(rest, "/")
			}
			if decoded, err := url.PathUnescape(name); err == nil {
				name = decoded
			}
			name = strings.TrimPrefix(name, "file://")
		}
		if name != "" {
			all = append(all, filepath.ToSlash(expandHome(name)))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// maxSearchedDirs is far more than Gemini's 50, since it does not count those
// that git ignores.
const maxSearchedDirs = 2000

// guesses returns the files that Gemini may edit in place of a relative path that
// leads to none: it looks below the directory for one whose path ends so.
func (c *Call) guesses(name string) (found []string) {
	names := c.spellings([]string{name})
	if filepath.IsAbs(name) || slices.ContainsFunc(names, func(n string) bool { return workspace.Has(within(c.Cwd, n)) }) {
		return nil
	}
	for dirs, i := []string{c.Cwd}, 0; i < min(len(dirs), maxSearchedDirs); i++ {
		entries, _ := os.ReadDir(dirs[i])
		for _, e := range entries {
			file := path.Join(dirs[i], e.Name())
			if e.IsDir() && e.Name() != "node_modules" {
				dirs = append(dirs, file)
			} else if slices.ContainsFunc(names, func(n string) bool { return path.Base(n) == e.Name() && strings.HasSuffix(file, n) }) {
				found = append(found, file)
			}
		}
	}
	return found
}
