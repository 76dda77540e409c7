package journal_test

import (
	"os"
	"testing"

	"github.com/wasmapprove/wasmapprove/journal"
	"github.com/wasmapprove/wasmapprove/policy"
)

// A journal and a bundle of format 1 must open in every later version, and every
// action fare as it did. Messages may be reworded. Never write these files anew.
func TestFormat1(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/format1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	p, err := policy.Load(read("policy.wasm"))
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	r := replay(t, journal.Replayer{Policy: p}, read("journal.jsonl"))
	if r.Entries != 54 || r.Changed()+r.Torn+r.Malformed+r.Masked+r.Incomplete+r.OtherPolicy > 0 {
		t.Errorf("got %+v", r)
	}
}
