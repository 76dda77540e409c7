// Package patch finds the files that a patch in Codex's format changes.
package patch

import (
	"iter"
	"strings"
)

// A Change is one file that a patch writes or deletes. A move does both.
type Change struct {
	Path   string // as the patch has it
	Delete bool
}

// Header splits a line such as "*** Add File: a" into its verb and its path.
func Header(line string) (verb, path string, ok bool) {
	header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
	if !ok {
		return "", "", false
	}
	verb, path, _ = strings.Cut(header, ":")
	return verb, strings.TrimSpace(path), true
}

// Changes returns the changes of a patch, in order. Codex ignores white space
// around a header, so a line of context that looks like one counts too: a patch
// may change fewer files than this says, but never more.
func Changes(patch string) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		var updated string
		for line := range strings.Lines(patch) {
			verb, path, _ := Header(line)
			if path == "" {
				continue
			}
			switch verb {
			case "Update File":
				updated = path
			case "Move to":
				if updated != "" && !yield(Change{updated, true}) {
					return
				}
			case "Add File", "Delete File":
			default:
				continue
			}
			if !yield(Change{path, verb == "Delete File"}) {
				return
			}
		}
	}
}
