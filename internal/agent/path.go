package agent

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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

const maxExamples = 1024

// examplesOf returns paths that stand for what a search's glob selects: each
// alternative as it is, which a rule for "*.pem" matches, and less its stars,
// which one for ".env" does if the glob is ".env*".
func examplesOf(glob string) (examples []string, _ error) {
	if glob == "" || glob[0] == '!' {
		return nil, nil
	}
	for queue := []string{glob}; len(queue) > 0; queue = queue[1:] {
		if len(queue)+len(examples) > maxExamples {
			return nil, errors.New("a glob has too many alternatives")
		}
		inner, after, closed := strings.Cut(queue[0], "}")
		open := strings.LastIndexByte(inner, '{')
		if !closed || open < 0 {
			for one := range strings.SplitSeq(queue[0], ",") {
				one = strings.ReplaceAll(one, "**/", "")
				examples = append(examples, one, path.Join(path.Dir(one), strings.ReplaceAll(path.Base(one), "*", "")))
			}
			continue
		}
		for alternative := range strings.SplitSeq(inner[open+1:], ",") {
			queue = append(queue, inner[:open]+alternative+after)
		}
	}
	return examples, nil
}
