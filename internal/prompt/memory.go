package prompt

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wasmapprove/wasmapprove/approval"
)

// lifetime is the longest that an answer is kept, however long its session lasts.
const lifetime = 12 * time.Hour

// A Memory keeps answers for a terminal's session, which outlives the process
// that asked. Each is an empty file, named by a digest of all that was approved.
type Memory struct {
	Dir     string // if empty, nothing is kept
	Session string
}

func (m Memory) path(r *approval.Request) string {
	context, _ := json.Marshal(r.Context)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %t %t %s",
		m.Session, r.Command(), r.Action.Cwd, r.Reason, r.RetryReason, r.Unsandboxed, r.CoversRetry, context))
	return filepath.Join(m.Dir, hex.EncodeToString(digest[:]))
}

func (m Memory) has(r *approval.Request) bool { return m.Dir != "" && fresh(m.path(r)) }

func fresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < lifetime
}

func (m Memory) add(r *approval.Request) error {
	if m.Dir == "" {
		return errors.New("there is no state directory")
	}
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return err
	}
	old, _ := os.ReadDir(m.Dir)
	for _, entry := range old {
		if path := filepath.Join(m.Dir, entry.Name()); !fresh(path) {
			_ = os.Remove(path)
		}
	}
	return os.WriteFile(m.path(r), nil, 0o600)
}
