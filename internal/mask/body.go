package mask

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/patch"
)

// Patch keeps the lines that name files, and of each run of others the digest.
func (m *Masker) Patch(text string) string {
	var out strings.Builder
	body, pos := 0, 0
	flush := func() {
		if run := text[body:pos]; strings.HasPrefix(run, "+[sha256:") && m.Body(run[1:len(run)-1]) == run[1:len(run)-1] {
			out.WriteString(run)
		} else if run != "" {
			out.WriteString("+" + m.Body(run) + "\n")
		}
	}
	for line := range strings.Lines(text) {
		if isHeader(line) {
			flush()
			out.WriteString(m.Text(line))
			body = pos + len(line)
		}
		pos += len(line)
	}
	flush()
	return out.String()
}

func isHeader(line string) bool {
	for range patch.Changes(line) {
		return true
	}
	line = strings.TrimSpace(line)
	return line == "*** Begin Patch" || line == "*** End Patch"
}

// withoutBodies leaves out of a script the text that it writes to files.
func (m *Masker) withoutBodies(script string) string {
	return m.withoutPrinted(m.withoutHeredocs(script))
}

func (m *Masker) withoutHeredocs(script string) string {
	if !strings.Contains(script, "<<") {
		return script
	}
	var out strings.Builder
	for script != "" {
		line := firstLine(script)
		out.WriteString(line)
		script = script[len(line):]
		h, ok := heredocOf(line)
		if !ok {
			continue
		}
		private := h.patch || writesInput(line) || readsSecret(line)
		if !private && !isManifest(line) {
			continue
		}
		body := script[:h.length(script)]
		script = script[len(body):]
		if private || strings.Contains(body, "kind: Secret") {
			body = m.heredoc(h, body)
		}
		out.WriteString(body)
	}
	return out.String()
}

// isManifest reports whether the line's here-document describes objects of Kubernetes.
func isManifest(line string) bool {
	return hasWord(line, " kubectl oc ") && hasWord(line, " apply create replace ")
}

// firstLine includes the lines that continue it.
func firstLine(s string) string {
	n := 0
	for line := range strings.Lines(s) {
		if n += len(line); !strings.HasSuffix(line, "\\\n") {
			break
		}
	}
	return s[:n]
}

// A heredoc is the first here-document that a line opens.
type heredoc struct {
	delimiter     string
	quoted, patch bool
}

func heredocOf(line string) (h heredoc, ok bool) {
	before, rest, ok := strings.Cut(line, "<<")
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "-"), " \t")
	word := strings.TrimLeft(rest, `'"\`)
	h.delimiter, h.quoted = word[:span(word, 0, isName)], len(word) < len(rest)
	if isQuote(at(rest, 0)) {
		h.delimiter = strings.TrimSuffix(word[:span(word, 0, func(c byte) bool { return !isQuote(c) && c != '\n' })], `\`)
	}
	h.patch = strings.Contains(before, "apply_patch") || strings.Contains(before, "applypatch") ||
		strings.Contains(before, "git apply") || strings.Contains(before, "patch -p")
	return h, ok && h.delimiter != ""
}

// length returns how much of s comes before the line that ends h.
func (h heredoc) length(s string) (n int) {
	for line := range strings.Lines(s) {
		// A script within a script may end right after the delimiter.
		if strings.TrimRight(strings.TrimLeft(line, "\t"), "\r\n\"')") == h.delimiter {
			break
		}
		n += len(line)
	}
	return n
}

// heredoc returns what is kept of a body. A line that runs a command is.
func (m *Masker) heredoc(h heredoc, body string) string {
	var kept strings.Builder
	switch {
	case body == "":
	case h.patch && strings.Contains(body, "*** Begin Patch"):
		kept.WriteString(m.Patch(body))
	case m.Body(strings.TrimSuffix(body, "\n")) == strings.TrimSuffix(body, "\n"):
		return body
	default:
		kept.WriteString(m.Body(body) + "\n")
	}
	for line := range strings.Lines(body) {
		if n := substitution(line); !h.quoted && n >= 0 && at(line, n-1) != '\\' {
			kept.WriteString(line[n:max(n, strings.LastIndexAny(line, ")`"))+1] + "\n")
		}
	}
	return kept.String()
}

// writesInput reports whether the command with the line's here-document only
// copies it to a file.
func writesInput(line string) bool {
	at := strings.Index(line, "<<")
	start := 0
	for _, separator := range [...]string{";", "&&", "||", "("} {
		if n := strings.LastIndex(line[:at], separator); n >= 0 {
			start = max(start, n+len(separator))
		}
	}
	pipeline, _, _ := strings.Cut(line[start:], "&&")
	pipeline, _, _ = strings.Cut(pipeline, ";")
	writes := false
	for command := range strings.SplitSeq(pipeline, "|") {
		switch {
		case hasWord(command, " tee dd sponge "):
			writes = true
		case hasWord(command, " cat base64 envsubst "):
			writes = writes || redirects(command)
		default:
			return false
		}
	}
	return writes
}

func hasWord(s, list string) bool {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r > 127 || !isName(byte(r)) }) {
		if oneOf(word, list) {
			return true
		}
	}
	return false
}

// redirects reports whether a command sends its output to a file.
func redirects(command string) bool {
	for i := range len(command) {
		if command[i] == '>' && at(command, i+1) != '&' && at(command, i-1) != '2' {
			return true
		}
	}
	return false
}

// withoutPrinted leaves out a quoted text that echo or printf writes to a file,
// unless it is one short line.
func (m *Masker) withoutPrinted(script string) string {
	const short = 200
	if !strings.Contains(script, ">") && !strings.Contains(script, "tee ") {
		return script
	}
	var out []byte
	done, printing := 0, false
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case isLetter(c):
			end := span(script, i, isName)
			printing, i = printing || script[i:end] == "echo" || script[i:end] == "printf", end-1
		case in(c, ";|&\n"):
			printing = false
		case isQuote(c) && printing:
			end := closing(script, i+1, c, false)
			text, rest := script[i+1:end], strings.TrimLeft(script[min(end+1, len(script)):], " ")
			if (len(text) > short || strings.Contains(text, "\n")) && (c == '\'' || substitution(text) < 0) &&
				(at(rest, 0) == '>' && at(rest, 1) != '&' || strings.HasPrefix(rest, "| tee ") || strings.HasPrefix(rest, "| sudo tee ")) {
				out, done = append(append(out, script[done:i+1]...), m.Body(text)...), end
			}
			i = end
		}
	}
	if out == nil {
		return script
	}
	return string(append(out, script[done:]...))
}
