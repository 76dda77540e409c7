package shell

import (
	"path"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Plain splits "bash -lc SCRIPT" into its commands as Codex does, which is only
// if the script is plain: literal words, joined by &&, ||, ;, | or a line break.
// Where Codex's parser and a shell would disagree, a script is not plain.
func Plain(argv []string) (segments [][]string, ok bool) {
	if len(argv) != 3 || argv[1] != "-c" && argv[1] != "-lc" || len(argv[2]) > abi.MaxScriptBytes {
		return nil, false
	}
	if name, _, _ := strings.Cut(path.Base(argv[0]), "."); !listed("bash zsh sh", name) {
		return nil, false
	}
	const gap = " \t"
	script, pending := strings.TrimLeft(argv[2], blanks), true
	for script != "" {
		var words []string
		for script != "" && !strings.Contains(";&|\n", script[:1]) {
			text, rest, ok := plainWord(script)
			if !ok || words == nil && !isPlainName(script[:len(script)-len(rest)]) {
				return nil, false
			}
			words, script = append(words, text), strings.TrimLeft(rest, gap)
		}
		operator := script[:min(1, len(script))]
		if strings.HasPrefix(script, "&&") || strings.HasPrefix(script, "||") {
			operator = script[:2]
		}
		if words == nil || operator == "&" {
			return nil, false
		}
		segments, script = append(segments, words), strings.TrimLeft(script[len(operator):], blanks)
		pending = strings.ContainsAny(operator, "&|")
	}
	if pending {
		return nil, false
	}
	return segments, true
}

// isPlainName reports whether a word, as written, can only be a command's name.
func isPlainName(written string) bool {
	const reserved = `! if then elif else fi for while until do done case esac select function in
		export unset unsetenv local declare readonly typeset`
	return !strings.ContainsAny(written, `'"=`) && !isNumber(strings.TrimPrefix(written, "-")) && !listed(reserved, written)
}

// plainWord returns the value of the word that starts a script, and the rest.
func plainWord(script string) (text, rest string, ok bool) {
	var b strings.Builder
	pieces := 0
	for ; script != "" && !strings.Contains(blanks+";&|", script[:1]); pieces++ {
		var piece string
		switch quote := script[:1]; quote {
		case "'", `"`:
			piece, script, ok = strings.Cut(script[1:], quote)
			ok = ok && (quote == "'" || !strings.ContainsAny(piece, "$`") &&
				!strings.HasSuffix(piece, `\`) && !strings.Contains(piece, `\\`) && !strings.Contains(piece, "\\\n"))
		default:
			end := strings.IndexAny(script, blanks+`;&|'"`)
			if end < 0 {
				end = len(script)
			}
			piece, script = script[:end], script[end:]
			ok = piece[0] != '=' && !strings.ContainsAny(piece, "{}*?[]\\~^#$`<>()\r\f\v\x00")
		}
		if !ok {
			return "", "", false
		}
		b.WriteString(piece)
	}
	return b.String(), script, b.Len() > 0 || pieces == 1
}
