package shell

import (
	"slices"
	"testing"
)

func TestLists(t *testing.T) {
	const list = "PATH LD_*\n\t*_KEY *SECRET* _"
	in := []string{"PATH", "LD_", "LD_PRELOAD", "_KEY", "API_KEY", "SECRET", "MY_SECRET_2", "_"}
	long := longList(list)
	for _, name := range append(in, "", "*", "path", "PATHS", "OLD_X", "API_KEYS", "SECRE") {
		if want := slices.Contains(in, name); listed(list, name) != want || long(name) != want {
			t.Errorf("%q: listed gives %v and longList %v, want %v", name, listed(list, name), long(name), want)
		}
	}
}
