package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

var testWorld = abi.World{Home: "/home/me", Workspace: "/repo"}

func mustRead(t testing.TB, script string) *Script {
	t.Helper()
	s, err := new(Reader).Read([]string{"bash", "-lc", script}, "/repo", testWorld)
	if err != nil {
		t.Fatalf("%.200q: %v", script, err)
	}
	return s
}

// show writes words with spaces between them, and the unknown ones in ‹›.
func show(words ...abi.Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		if texts[i] = w.Text; w.Glob {
			texts[i] = "‹" + w.Text + "›"
		}
	}
	return strings.Join(texts, " ")
}

// status returns the worst that is said of any part.
func status(s *Script) string {
	switch {
	case slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Unreadable != "" }):
		return "unreadable"
	case slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Unproven != "" }):
		return "unproven"
	}
	return "proven"
}

// facts lists what is known of the commands of a script, as lines of "key: value".
func facts(s *Script) []string {
	lines := []string{status(s)}
	for _, p := range s.Parts[1:] {
		name := show(s.Readings[p.Readings[0]].Argv...)
		for key, is := range map[string]bool{"transparent": p.Transparent, "system": p.InSystemDir, "unknown": p.Unknown, "forced": p.ForcedRm} {
			if is {
				lines = append(lines, key+": "+name)
			}
		}
		lines = append(lines, fmt.Sprintf("at: %d %d %s", min(p.ArgvAt, 99), min(p.WordsAt, 99), name))
		for _, r := range s.Readings[p.Readings[0]:p.Readings[1]] {
			for key, words := range map[string][]abi.Word{
				"argv": r.Argv, "words": r.Words, "lead": r.Words[:r.Lead], "flags": r.Flags, "dir": {r.Dir},
				"reads": r.Reads, "lists": r.Lists, "writes": r.Writes, "deletes": r.Deletes, "hosts": r.Hosts,
			} {
				if len(words) > 0 {
					lines = append(lines, key+": "+show(words...))
				}
			}
			for _, w := range r.Synonyms {
				lines = append(lines, "synonym: "+show(w))
			}
			for _, from := range s.Readings[r.Piped[0]:r.Piped[1]] {
				lines = append(lines, "piped: "+show(from.Argv[:min(1, len(from.Argv))]...)+" to "+name)
			}
			if r.Stdin != "" {
				lines = append(lines, fmt.Sprintf("stdin: %q", r.Stdin))
			}
			if r.Program != "" {
				lines = append(lines, "program: "+r.Program)
			}
		}
	}
	return lines
}
