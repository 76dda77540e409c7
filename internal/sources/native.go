package sources

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"time"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// Engine returns an engine that uses cached native code, unless another user could
// have written that.
func (l Loader) Engine() runtime.Engine {
	if info, err := os.Stat(l.Native); err == nil && !private(info) {
		return wazero.New()
	}
	return wazero.NewCached(l.Native)
}

// maxNative is how many modules keep their native code, some 16 MB for a hook in
// Go: those that were used last.
const maxNative = 16

// Precompile compiles the hook modules of b to native code, each in a bounded
// child. A hook for which that fails is only slower to start.
func (l Loader) Precompile(ctx context.Context, b *bundle.Bundle) {
	if l.Native == "" || len(b.Hooks) == 0 {
		return
	}
	lim := limits{Running: 30 * time.Second, Time: 30 * time.Second, Memory: maxMemory}
	header, _ := json.Marshal(request{Limits: lim, Native: l.Native})
	done := map[bundle.Digest]bool{}
	for _, h := range b.Hooks {
		if done[h.Digest] {
			continue
		}
		done[h.Digest] = true
		if module, err := b.Hook(h.Name); err == nil {
			var input bytes.Buffer
			writeFrames(&input, header, module)
			_, _ = runChild(ctx, &input, lim)
		}
	}
	trim(l.Native, max(maxNative, len(done)), math.MaxInt64)
}
