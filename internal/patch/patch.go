// Package patch finds the files that a patch in Codex's format changes.
package patch

import (
	"cmp"
	"iter"
	"path"
	"strings"
)

// A Change is one file that a patch writes or deletes. A move does both.
type Change struct {
	Path   string // relative to the patch's directory, unless it is absolute
	Delete bool
}

// Header splits a line such as "*** Add File: a" into its verb and its path. Of
// several spaces after the colon, all but the first belong to the path.
func Header(line string) (verb, name string, ok bool) {
	header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
	if !ok {
		return "", "", false
	}
	verb, name, _ = strings.Cut(header, ":")
	return verb, strings.TrimPrefix(name, " "), true
}

// Changes returns the changes of a patch, in order. Codex ignores white space
// around a header, so a line of context that looks like one counts too: a patch
// may change fewer files than this says, but never more.
func Changes(patch string) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		// Whether a tab in a path is kept depends on the version of Codex.
		change := func(name string, deletes bool) bool {
			return yield(Change{name, deletes}) && (!strings.ContainsAny(name, "\t\r") || yield(Change{asURL(name), deletes}))
		}
		var updated string
		for line := range strings.Lines(patch) {
			verb, name, _ := Header(line)
			if name == "" {
				continue
			}
			switch verb {
			case "Update File":
				updated = name
			case "Move to":
				if updated != "" && !change(updated, true) {
					return
				}
				updated = ""
			case "Add File", "Delete File":
			default:
				continue
			}
			if !change(name, verb == "Delete File") {
				return
			}
		}
	}
}

// asURL returns the path that Codex opens once it has added the segments of name
// to a URL, which drops tabs and carriage returns. Where that leaves only dots, the
// URL gets an empty segment, which a later ".." has to remove first.
func asURL(name string) string {
	root := ""
	if path.IsAbs(name) {
		root, name = "/", path.Clean(name)
	}
	var segments []string
	for segment := range strings.SplitSeq(name, "/") {
		text := strings.ReplaceAll(strings.ReplaceAll(segment, "\t", ""), "\r", "")
		switch last := len(segments) - 1; {
		case text == "", text == ".":
		case text == ".." && last >= 0 && segments[last] != "..":
			segments = segments[:last]
		default:
			segments = append(segments, text)
		}
		if text != segment && (text == "" || text == "." || text == "..") {
			segments = append(segments, ".")
		}
	}
	return cmp.Or(root+strings.Join(segments, "/"), ".")
}
