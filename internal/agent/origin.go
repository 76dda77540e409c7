package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/internal/agent/expiring"
)

// Origin returns the directory that the call's session started in. Unlike Cwd,
// the agent cannot change it. Where the client does not tell, it is the Cwd of
// the session's first call, which is kept below state.
func (c *Call) Origin(state string) string {
	var dir string
	switch c.Client {
	case Claude:
		dir = os.Getenv("CLAUDE_PROJECT_DIR")
	case Gemini:
		dir = os.Getenv("GEMINI_PROJECT_DIR")
	case Codex:
		dir = gjson.GetBytes(head(c.transcript), "payload.cwd").Str
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	if state == "" || c.Session == "" {
		return c.Cwd
	}
	return c.firstCwd(filepath.Join(state, "sessions"))
}

// head returns the start of a file. Codex's transcripts name the directory there,
// ahead of a long prompt.
func head(path string) []byte {
	f, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 4<<10))
	return data
}

// openRegular opens no pipe, which would wait for its other end.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, os.ErrInvalid)
	}
	return os.Open(path)
}

const keepSessions = 30 * 24 * time.Hour

func (c *Call) firstCwd(dir string) string {
	sum := sha256.Sum256([]byte(string(c.Client) + " " + c.Session))
	pin := filepath.Join(dir, hex.EncodeToString(sum[:16]))
	if first, _ := os.ReadFile(pin); filepath.IsAbs(string(first)) {
		return string(first)
	}
	_ = expiring.Write(pin, []byte(c.Cwd), func(string) time.Duration { return keepSessions }) // without it, the next call has its own Cwd
	return c.Cwd
}
