package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/shell"
)

// wordsOf returns the words of text if it is one plain command.
func wordsOf(text string) []string {
	commands, ok := shell.Plain([]string{"bash", "-c", text})
	if !ok || len(commands) != 1 || strings.ContainsAny(commands[0][0], " \t") || commands[0][0] == "" {
		return nil
	}
	return commands[0]
}

// startsWith returns the condition that a command has these first words.
func startsWith(words []string) string {
	return call("argv", append(quoteAll(words), "more = True")...)
}

// inScript returns the condition that a regex matches where a command of the
// script may start. It is for restrictions, since it also matches mere text.
func inScript(regex string) string {
	return call("field", `"command"`, "regex = "+quote("(^|[\\s;&|(`'\"/])(?:"+regex+")"))
}

// likeWildcards returns a restriction on all the commands that fit a pattern in
// which * stands for any text, and \* for a star.
func likeWildcards(pattern string) string {
	regex := strings.NewReplacer(`\\\*`, `\*`, `\*`, ".*", " ", `\s+`).Replace(regexp.QuoteMeta(pattern))
	asText := inScript(strings.TrimSuffix(regex, `\s+.*`))
	fields := strings.Fields(pattern)
	lead := slices.IndexFunc(fields, func(f string) bool { return strings.Contains(f, "*") })
	if lead <= 0 || wordsOf(strings.ReplaceAll(pattern, "*", "x")) == nil || strings.ContainsAny(pattern, `'"\`) {
		return asText
	}
	// By its words, a command is found behind quotes and wrappers too.
	conditions := []string{startsWith(fields[:lead])}
	for _, field := range fields[lead:] {
		if strings.Trim(field, "*") != "" {
			word := "^" + strings.ReplaceAll(regexp.QuoteMeta(field), `\*`, ".*") + "$"
			conditions = append(conditions, call("command", "text = "+quote(word)))
		}
	}
	if slices.ContainsFunc(fields[lead:], func(f string) bool { return strings.Contains(strings.Trim(f, "*"), "*") }) {
		return call("all_of", conditions[0], asText) // that star may span words
	}
	return call("all_of", conditions...)
}
