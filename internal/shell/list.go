package shell

import (
	"slices"
	"strings"
	"sync"
)

// listed reports whether a name is among those of a list with spaces between
// them. A star at the start or the end of an entry stands for any text.
func listed(list, name string) bool {
	for entry := range strings.FieldsSeq(list) {
		if fitsEntry(entry, name) {
			return true
		}
	}
	return false
}

// longList returns listed for a list that is too long to go through each time.
func longList(list string) func(name string) bool {
	byByte := sync.OnceValue(func() map[byte][]string {
		entries := map[byte][]string{}
		for entry := range strings.FieldsSeq(list) {
			entries[entry[0]] = append(entries[entry[0]], entry)
		}
		return entries
	})
	return func(name string) bool {
		fits := func(entry string) bool { return fitsEntry(entry, name) }
		return name != "" && (slices.ContainsFunc(byByte()[name[0]], fits) || slices.ContainsFunc(byByte()['*'], fits))
	}
}

func fitsEntry(entry, name string) bool {
	core, anyStart := strings.CutPrefix(entry, "*")
	core, anyEnd := strings.CutSuffix(core, "*")
	return name == core || anyStart && strings.HasSuffix(name, core) || anyEnd && strings.HasPrefix(name, core) ||
		anyStart && anyEnd && strings.Contains(name, core)
}
