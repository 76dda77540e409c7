package native

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/internal/term"
)

// importCodex joins files that are in our language already.
func importCodex(files []File) (*Result, error) {
	r := &Result{Rules: "# Imported from Codex.\n"}
	for _, f := range files {
		if f.Project != "" {
			r.Inexact = append(r.Inexact, f.Path+": left out: it is for one project; import it with --scope project")
			r.Rules += "\n# Not exact: " + term.Escape(r.Inexact[len(r.Inexact)-1]) + "\n"
			continue
		}
		if !utf8.Valid(f.Text) {
			return nil, fmt.Errorf("%s: the file is not UTF-8 text: save it as UTF-8", f.Path)
		}
		text := strings.ReplaceAll(strings.TrimPrefix(string(f.Text), "\ufeff"), "\r\n", "\n")
		r.Rules += "\n# From " + term.Escape(f.Path) + "\n" + strings.TrimRight(text, "\n") + "\n"
	}
	return r, nil
}
