package policy

import (
	"slices"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

func TestHits(t *testing.T) {
	read := func(answer string) (all []abi.Hit, ok bool) {
		for h, err := range hits([]byte(answer), 2) {
			if err != nil {
				return nil, false
			}
			all = append(all, h)
		}
		return all, true
	}
	got, _ := read(`{"hits":[[0,80,3],[1,12345,1]]}`)
	if want := []abi.Hit{{Rule: 80, Truth: abi.Yes}, {Reading: 1, Rule: 12345, Truth: abi.Maybe}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, answer := range []string{
		``, `{}`, `{"hits":[`, `{"hits":[[0,80,3`, `{"hits":[[0,80,3]`, `{"hits":[[0,80]]}`, `{"hits":[]}x`, `{"hits":[[,80,3]]}`,
		`{"hits":[[2,80,3]]}`, `{"hits":[[0,0,3]]}`, `{"hits":[[0,80,4]]}`, `{"hits":[[18446744073709551616,80,3]]}`,
	} {
		if got, ok := read(answer); ok {
			t.Errorf("%s was read as %v", answer, got)
		}
	}
}
