//go:build corpus

package wasmtime_test

import (
	"testing"

	"github.com/wasmapprove/wasmapprove/internal/conformance"
)

func TestCorpus(t *testing.T) { conformance.Corpus(t, engines) }
