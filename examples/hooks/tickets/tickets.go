// Tickets is a hook that wants each commit message to name a ticket, such as
// PAY-123, and to keep its subject short.
package main

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wasmapprove/wasmapprove/guest"
)

var ticket = regexp.MustCompile(`\b[A-Z]{2,10}-[0-9]+\b`)

func init() { guest.Handle(check) }
func main() {}

func check(in *guest.Input) guest.Output {
	for commit := range guest.Commands(in, "git", "commit") {
		paragraphs := guest.Option(commit, "-m", "--message")
		if len(paragraphs) == 0 || paragraphs[0].Glob {
			continue // the message comes from an editor, a file or a variable
		}
		subject, _, _ := strings.Cut(paragraphs[0].Text, "\n")
		if n := utf8.RuneCountInString(subject); n > 72 {
			return guest.Deny(fmt.Sprintf("The subject has %d characters. Keep it to 72.", n))
		}
		if !ticket.MatchString(subject) {
			return guest.Deny(fmt.Sprintf("Name the ticket in the subject, as in %q.", "PAY-123: "+subject))
		}
	}
	return guest.Output{}
}
