package ruleset

import "slices"

// IsOption reports whether a word of a pattern is an option, as "-f" is and "-" is not.
func IsOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// LeadingWords returns how many positions of a pattern come before its first
// option: those of the program and its subcommands.
func LeadingWords(pattern [][]string) int {
	for i := 1; i < len(pattern); i++ {
		if slices.ContainsFunc(pattern[i], IsOption) {
			return i
		}
	}
	return len(pattern)
}
