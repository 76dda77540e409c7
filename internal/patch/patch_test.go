package patch

import (
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func wrap(body string) string { return "*** Begin Patch\n" + body + "\n*** End Patch" }

// The paths are those that Codex 0.150 and 0.177 were seen to open.
var cases = []struct {
	name, patch string
	want        []Change
}{
	{"each verb", wrap("*** Add File: new file.txt\n+*** Delete File: only content\n" +
		"  *** Update File: old.go \n*** Move to: dir/new.go\n@@\n-a\n+b\n*** End of File\n*** Delete File: /gone"),
		[]Change{{"new file.txt", false}, {"old.go", false}, {"old.go", true}, {"dir/new.go", false}, {"/gone", true}}},
	{"CRLF", "*** Begin Patch\r\n*** Update File: a\r\n*** Move to: b\r\n@@\r\n-x\r\n*** End Patch\r\n",
		[]Change{{"a", false}, {"a", true}, {"b", false}}},
	{"Unicode spaces around a header", wrap("\u00a0*** Add File: é\u2003\n+x"), []Change{{"é", false}}},
	{"a second space is part of the path", wrap("*** Add File:  /a\n+x"), []Change{{" /a", false}}},
	{"a tab is dropped", wrap("*** Add File: .g\tit/config\n+x"), []Change{{".g\tit/config", false}, {".git/config", false}}},
	{"so is a carriage return", wrap("*** Delete File: .\r./a"), []Change{{".\r./a", true}, {".././a", true}}},
	{"but it does not make a path absolute", wrap("*** Delete File: \t/a"), []Change{{"\t/a", true}, {"./a", true}}},
	{"and its segment takes a .. to leave", wrap("*** Delete File: d/\t/../e"), []Change{{"d/\t/../e", true}, {"d/e", true}}},
}

func TestChanges(t *testing.T) {
	for _, tt := range cases {
		if got := slices.Collect(Changes(tt.patch)); !slices.Equal(got, tt.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", tt.name, got, tt.want)
		}
		if _, ok := parse(tt.patch); !ok {
			t.Errorf("%s: the reference refuses it", tt.name)
		}
	}
}

// parse is a reference for Codex's grammar. It returns the changes of a patch that
// is well formed, with their paths as written.
func parse(patch string) (changes []Change, ok bool) {
	lines := strings.Split(strings.TrimSpace(patch), "\n")
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != "*** Begin Patch" || strings.TrimSpace(lines[len(lines)-1]) != "*** End Patch" {
		return nil, false
	}
	var hunk, file string // of the last header
	movable := false
	for _, line := range lines[1 : len(lines)-1] {
		// Within an update, a line that starts with a space is context.
		if line = strings.TrimRightFunc(line, unicode.IsSpace); hunk != "*** Update File" {
			line = strings.TrimSpace(line)
		}
		switch marker, name, named := strings.Cut(line, ": "); {
		case named && (marker == "*** Add File" || marker == "*** Delete File" || marker == "*** Update File"):
			hunk, file, movable = marker, name, marker == "*** Update File"
			changes = append(changes, Change{name, marker == "*** Delete File"})
		case named && marker == "*** Move to" && movable:
			changes, movable = append(changes, Change{file, true}, Change{name, false}), false
		case named && marker == "*** Environment ID" && hunk == "":
		case hunk == "*** Add File" && strings.HasPrefix(line, "+"):
		case hunk == "*** Update File" && line == "*** End of File":
		case hunk == "*** Update File" && (line == "" || strings.HasPrefix(line, "@@") || strings.Contains(" +-", line[:1])):
			movable = false
		default:
			return nil, false
		}
	}
	return changes, true
}

// open is a reference for how Codex joins name to the URL of dir.
func open(dir, name string) string {
	url := dir
	if path.IsAbs(name) {
		url, name = "", path.Clean(name)
	}
	pop := func() { url = url[:max(0, strings.LastIndex(url, "/"))] }
	for segment := range strings.SplitSeq(name, "/") {
		switch segment {
		case "", ".":
			continue
		case "..":
			pop()
			continue
		}
		switch segment = strings.NewReplacer("\t", "", "\r", "").Replace(segment); segment {
		case "..":
			pop()
			url += "/"
		case ".":
			url += "/"
		default:
			url += "/" + segment
		}
	}
	return path.Clean("/" + url)
}

// Every file that Codex would touch must be reported.
func FuzzChanges(f *testing.F) {
	for _, tt := range cases {
		f.Add(tt.patch)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		const dir = "/a/b/c"
		reported := map[Change]bool{}
		for change := range Changes(patch) {
			if !path.IsAbs(change.Path) {
				change.Path = dir + "/" + change.Path
			}
			reported[Change{path.Clean(change.Path), change.Delete}] = true
		}
		changes, _ := parse(patch)
		for _, change := range changes {
			if change.Path = open(dir, change.Path); !reported[change] {
				t.Errorf("%+v is not among %v", change, reported)
			}
		}
	})
}
