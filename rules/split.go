package rules

import "strings"

// splitWords splits s as Codex splits an example: by quotes and backslashes,
// with no expansion and no operators.
func splitWords(s string) (words []string, ok bool) {
	words = make([]string, 0, min(strings.Count(s, " ")+1, 16))
	for {
		s = strings.TrimLeft(s, " \t\n")
		switch {
		case s == "":
			return words, true
		case s[0] == '#':
			_, s, _ = strings.Cut(s, "\n")
		default:
			var word string
			if word, s, ok = firstWord(s); !ok {
				return nil, false
			}
			words = append(words, word)
		}
	}
}

func firstWord(s string) (word, rest string, ok bool) {
	end := 0
	for end < len(s) && s[end] > '\'' && s[end] != '\\' {
		end++
	}
	if end == len(s) || s[end] == ' ' {
		return s[:end], s[end:], true
	}
	var text []byte
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			return string(text), s[i:], true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c != '\\' || quote == '\'':
			text = append(text, c)
		case i+1 == len(s):
			return "", "", false
		case s[i+1] == '\n':
			i++
		case quote == '"' && strings.IndexByte("$`\"\\", s[i+1]) < 0:
			text = append(text, c)
		default:
			i++
			text = append(text, s[i])
		}
	}
	return string(text), "", quote == 0
}
