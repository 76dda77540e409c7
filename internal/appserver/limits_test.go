//go:build limits

package appserver

import (
	"strings"
	"testing"
)

func TestLimitOfWaitingBytes(t *testing.T) {
	p, padding := connect(t, nil), strings.Repeat("x", 15<<20)
	for i := range 5 {
		p.send(`{"id":%d,"method":"action/approve","params":{"action":{"kind":"exec_command","command":["git","push"],"prefix_rule":["%s"]}}}`, i, padding)
		got := p.next()
		if asked := got.Get("method").Str == askCommand; asked != (i < 4) || !asked && !strings.Contains(got.Get("result.message").Str, "64 MiB") {
			t.Errorf("request %d: got %.300s", i, got.Raw)
		}
	}
}
