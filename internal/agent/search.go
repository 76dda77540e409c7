package agent

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Braces multiply, so all that the globs of one call spell out is bounded. Each
// path counts for pathCost bytes more than it has.
const (
	maxSpelledBytes = 4 << 20
	pathCost        = 64
)

// search reads dir, and those files in it that the globs spell out: each
// alternative as it is, which a rule for "*.pem" matches, and less its stars,
// which one for ".env" does if the glob is ".env*".
func (r *reader) search(dir string, globs ...string) []abi.Action {
	dir = cmp.Or(dir, ".")
	names := []string{dir}
	for _, glob := range globs {
		if glob == "" || glob[0] == '!' {
			continue
		}
		r.expand(glob, func(one string) {
			if r.spell(2 * (len(dir) + len(one))) {
				one = strings.ReplaceAll(one, "**/", "")
				starless := path.Join(path.Dir(one), strings.ReplaceAll(path.Base(one), "*", ""))
				names = append(names, within(dir, one), within(dir, starless))
			}
		})
	}
	return r.files(abi.ReadFile, names...)
}

// expand visits the alternatives of a glob, which has them in braces or between commas.
func (r *reader) expand(glob string, visit func(string)) {
	before, after, closed := strings.Cut(glob, "}")
	open := strings.LastIndexByte(before, '{')
	if !closed || open < 0 {
		for one := range strings.SplitSeq(glob, ",") {
			visit(one)
		}
		return
	}
	for alternative := range strings.SplitSeq(before[open+1:], ",") {
		if r.spell(len(glob)) {
			r.expand(before[:open]+alternative+after, visit)
		}
	}
}

// spell reports whether there is room for a path of n bytes.
func (r *reader) spell(n int) bool {
	if r.spelled += n + pathCost; r.spelled > maxSpelledBytes && r.fault == nil {
		r.fail(fmt.Errorf("its globs spell out more than the limit of %d MiB of paths", maxSpelledBytes>>20))
	}
	return r.fault == nil
}

// list reads dir, and the directory that a glob starts from.
func (r *reader) list(dir, glob string) []abi.Action {
	dir = cmp.Or(dir, ".")
	if i := strings.IndexAny(glob, "*?[{"); i >= 0 {
		glob = glob[:i]
	}
	start, _ := path.Split(glob)
	return r.files(abi.ReadFile, dir, within(dir, start))
}
