package main

import (
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/guest"
	"github.com/wasmapprove/wasmapprove/guest/guesttest"
)

func TestCheck(t *testing.T) {
	noTicket := guest.Deny(`Name the ticket in the subject, as in "PAY-123: Fix rounding".`)
	for script, want := range map[string]guest.Output{
		`git commit -m "PAY-7: Fix rounding"`:                 {},
		`git commit --amend --no-edit`:                        {},
		`git commit -m "$MESSAGE"`:                            {},
		`echo git commit -m "Fix rounding"`:                   {},
		`git commit -m "Fix rounding"`:                        noTicket,
		`make test && git -C app commit -am 'Fix rounding'`:   noTicket,
		`git commit --message="Fix rounding" -m "For PAY-7."`: noTicket,

		`git commit -m PAY-7:` + strings.Repeat("é", 70): guest.Deny("The subject has 76 characters. Keep it to 72."),
	} {
		if got := check(guesttest.Script(t, script)); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}
