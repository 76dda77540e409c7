package signing

import (
	"bytes"
	"slices"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/sshsig"
)

// minSkipped is the size of hook modules from which hashing them shows in a call.
const minSkipped = 256 << 10

// A Receipt says what the signed bytes of the bundle with some digest hash to. It
// spares a short-lived process the megabytes of hook modules that it may never run;
// each is still checked against the digest before it does.
//
// Whoever writes a receipt can pass off any bundle as signed, so it must be kept
// as safe as the list of signers.
type Receipt []byte

// WantsReceipt reports whether a receipt would save time for b.
func WantsReceipt(b *bundle.Bundle) bool { return len(b.Unsigned)-len(b.Module) >= minSkipped }

// ReceiptFor returns the receipt of a signed bundle.
func ReceiptFor(b *bundle.Bundle) (Receipt, error) {
	sig, err := signature(b)
	if err != nil {
		return nil, err
	}
	return slices.Concat(b.Digest[:], sum(b, sig.Hash)), nil
}

// proves reports whether r is for b, and sig is for the bytes that r speaks of.
func (r Receipt) proves(b *bundle.Bundle, sig *sshsig.Signature) bool {
	claimed, ok := bytes.CutPrefix(r, b.Digest[:])
	return ok && sig.Namespace == Namespace && sig.Verify(claimed) == nil
}
