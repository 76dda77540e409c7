package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// maxNesting is past what the compiler writes. Deeper text is compared as it is.
const maxNesting = 200

// canonical returns the text of a condition with all that has no order sorted.
func canonical(when string) string {
	text, rest := canonicalTerm(when, 0)
	return text + rest
}

// canonicalTerm reads one argument: a value, a list or a call, with its keyword.
func canonicalTerm(s string, depth int) (term, rest string) {
	end := strings.IndexAny(s, `"([,])`)
	if end < 0 || depth > maxNesting {
		return s, ""
	}
	head := s[:end]
	switch s[end] {
	case '"':
		quoted, err := strconv.QuotedPrefix(s[end:])
		if err != nil {
			return s, ""
		}
		return head + quoted, s[end+len(quoted):]
	case ',', ']', ')':
		return head, s[end:]
	}
	var args []string
	for rest = s[end+1:]; rest != "" && rest[0] != ')' && rest[0] != ']'; {
		term, rest = canonicalTerm(rest, depth+1)
		args, rest = append(args, term), strings.TrimPrefix(strings.TrimPrefix(rest, ","), " ")
	}
	return arrange(head, s[end] == '[', args), rest[min(1, len(rest)):]
}

// arrange writes a list or a call. Only the words of a command keep their order.
func arrange(head string, isList bool, args []string) string {
	ordered := 0
	for (head == "command" || head == "argv") && ordered < len(args) && strings.IndexAny(args[ordered], `"[`) == 0 {
		ordered++
	}
	slices.SortFunc(args[ordered:], cmp.Compare)
	args = args[:ordered+len(slices.Compact(args[ordered:]))]
	switch {
	case isList && len(args) == 1:
		return head + args[0]
	case isList:
		return head + "[" + strings.Join(args, ",") + "]"
	}
	return head + "(" + strings.Join(args, ",") + ")"
}
