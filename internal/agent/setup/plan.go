package setup

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
)

// A Plan is what installing or uninstalling would change.
type Plan struct {
	Changes []*Change
	Notes   []string // for the person

	undoes bool
}

// A Change is of one file. Content that is nil means no file.
type Change struct {
	Path          string
	Before, After []byte

	perm        fs.FileMode // for a new file
	receipt     receipt
	receiptPath string
}

// A receipt has what installing leaves no trace of, so that uninstalling can put
// it back. It holds none of the settings.
type receipt struct {
	NoFile bool `json:"no_file,omitempty"`
	NoDir  bool `json:"no_dir,omitempty"`

	// Empty has the text of each container that was there and empty, by path.
	Empty map[string]string `json:"empty,omitempty"`

	// Blank is the text of a file that had only white space.
	Blank *string `json:"blank,omitempty"`
}

// open starts a change of the file at path.
func (m *Machine) open(path string, scope Scope) (*Change, error) {
	c := &Change{Path: path, perm: 0o644, receipt: receipt{Empty: map[string]string{}}}
	if scope == User {
		c.perm = 0o600
	}
	var err error
	if c.Before, err = readOptional(path); err != nil {
		return nil, err
	}
	c.After = c.Before
	if m.State != "" {
		sum := sha256.Sum256([]byte(path))
		c.receiptPath = filepath.Join(m.State, "installs", hex.EncodeToString(sum[:16]))
	}
	if c.Before == nil {
		_, err := os.Stat(filepath.Dir(path))
		c.receipt.NoFile, c.receipt.NoDir = true, err != nil
	} else if data, err := os.ReadFile(c.receiptPath); err == nil {
		_ = json.Unmarshal(data, &c.receipt) // without it, an empty file or container may stay behind
	}
	return c, nil
}

// readOptional returns nil if there is no file.
func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// add adds c to the plan, unless it changes nothing.
func (p *Plan) add(c *Change) {
	if !bytes.Equal(c.Before, c.After) {
		p.Changes = append(p.Changes, c)
	}
}

// Apply makes the changes, each atomically. It overwrites no edit that was made
// since the plan was.
func (p *Plan) Apply() error {
	for _, c := range p.Changes {
		if now, err := readOptional(c.Path); err != nil || !bytes.Equal(now, c.Before) {
			return fmt.Errorf("%s has just changed: try again", c.Path)
		}
	}
	for i, c := range p.Changes {
		if err := c.apply(); err != nil && i > 0 {
			return fmt.Errorf("changed %s, but then: %w", p.Changes[i-1].Path, err)
		} else if err != nil {
			return err
		}
		c.keepReceipt(p.undoes)
	}
	return nil
}

func (c *Change) apply() error {
	target := workspace.Resolve(c.Path) // a link stays one, even to a file yet to be made
	if c.After != nil {
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return atomicfile.Write(target, c.After, c.perm)
	}
	err := os.Remove(target)
	if c.receipt.NoDir {
		os.Remove(filepath.Dir(c.Path)) // unless something else is there by now
	}
	return err
}

func (c *Change) keepReceipt(spent bool) {
	data := marshal(c.receipt)
	if spent || string(data) == "{}" {
		os.Remove(c.receiptPath)
	} else if c.receiptPath != "" && os.MkdirAll(filepath.Dir(c.receiptPath), 0o700) == nil {
		_ = atomicfile.Write(c.receiptPath, data, 0o600)
	}
}
