package shell

import (
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
)

// isCarrier reports whether a command is "bash -lc SCRIPT", as agents send them all.
func isCarrier(words []word) bool {
	return len(words) == 3 && words[0].is("bash") && words[1].is("-lc") &&
		!strings.HasPrefix(words[2].text, "-") && !strings.HasPrefix(words[2].text, "+")
}

// carrier is r.command for that shell, of which the table says the same each time.
func (r *reader) carrier(c *call) {
	script, words := c.words[2].text, r.words.Take(8)
	for i, text := range [...]string{"bash", "-lc", script, "bash", script, "-l", "-c", "--login"} {
		words[i].Text = text
	}
	reading := abi.Reading{Argv: words[:3:3], Words: words[3:5:5], Lead: 2, Flags: words[5:7:7], Synonyms: words[7:], Dir: commonDir(c.state.dirs)}
	part := r.addPart(c)
	r.addReading(&reading)
	r.parts[part].Text, r.parts[part].Transparent = spell(reading.Argv), true
	r.script(frame{src: script, owner: part, at: offset{argv: 2, words: 1}}, c.state, nil)
}
