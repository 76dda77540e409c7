// Package spell finds what a misspelled name may have meant.
package spell

import "bytes"

// Suggest returns a hint that names the one of known that is nearest to name,
// or "" if none is near.
func Suggest(name string, known ...string) string {
	const maxLength = 100
	if len(name) > maxLength {
		return ""
	}
	hint, best := "", min(len(name)/3+1, 3)+1
	lower := bytes.ToLower([]byte(name))
	for _, k := range known {
		if max(len(k)-len(name), len(name)-len(k)) >= best || k == name {
			continue
		}
		if d := distance(lower, bytes.ToLower([]byte(k))); d < best && d < len(name) {
			hint, best = "did you mean "+k+"?", d
		}
	}
	return hint
}

// distance is Levenshtein's.
func distance(a, b []byte) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
