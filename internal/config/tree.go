package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
)

// A project's layer comes from a cloned repository, and its links may lead anywhere.
const (
	maxTreeEntries = 10_000
	maxTreeBytes   = abi.MaxSourceBytes + abi.MaxBundleBytes
)

// A tree is the files below a directory at one moment, but for hidden ones.
// Links are followed.
type tree struct {
	root    string
	files   []treeFile // in the order of a walk by name
	entries int
	size    int64
	skim    bool // the size and time of a large file stand for its data
}

type treeFile struct {
	name string // with forward slashes
	data []byte
}

func readTree(root string) (*tree, error) {
	t := &tree{root: root}
	return t, t.addDir(".")
}

// minSkimmed is the size of a file that takes as long to hash as a call to decide.
const minSkimmed = 1 << 20

// stampOf returns what changes with the files below dir, or "" if they cannot be
// read. Unlike a digest, it is quick beside a hook's module.
func stampOf(dir string) string {
	t := &tree{root: dir, skim: true}
	if t.addDir(".") != nil {
		return ""
	}
	return t.digest()
}

func (t *tree) addDir(dir string) error {
	entries, err := os.ReadDir(filepath.Join(t.root, dir))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".") {
			continue
		}
		if t.entries++; t.entries > maxTreeEntries {
			return fmt.Errorf("%s has more than the limit of %d files", t.root, maxTreeEntries)
		}
		if err := t.add(path.Join(dir, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) add(name string) error {
	path := filepath.Join(t.root, name)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return t.addDir(name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	}
	if t.size += info.Size(); t.size > maxTreeBytes {
		return fmt.Errorf("%s is over the limit of %d MiB", t.root, maxTreeBytes>>20)
	}
	if t.skim && info.Size() >= minSkimmed {
		t.files = append(t.files, treeFile{name + "/", fmt.Append(nil, info.Size(), info.ModTime().UnixNano())})
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	t.files = append(t.files, treeFile{name, data})
	return nil
}

func (t *tree) digest() string {
	h := sha256.New()
	for _, f := range t.files {
		fmt.Fprintf(h, "%s\x00%d\x00", f.name, len(f.data))
		h.Write(f.data)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// isAt reports whether dir is a copy of t.
func (t *tree) isAt(dir string) bool {
	return t.compare(dir, func(_ string, a, b []byte) bool { return bytes.Equal(a, b) })
}

// isSavedAt is like isAt, but a rules file or a config.toml may have been saved
// with other line ends or a byte order mark, as by a checkout on Windows.
func (t *tree) isSavedAt(dir string) bool {
	plain := func(text []byte) []byte {
		return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	}
	return t.compare(dir, func(name string, a, b []byte) bool {
		isText := name == configName || path.Ext(name) == ".rules"
		return bytes.Equal(a, b) || isText && bytes.Equal(plain(a), plain(b))
	})
}

func (t *tree) compare(dir string, same func(name string, a, b []byte) bool) bool {
	other, err := readTree(dir)
	return err == nil && slices.EqualFunc(t.files, other.files, func(a, b treeFile) bool {
		return a.name == b.name && same(a.name, a.data, b.data)
	})
}

// write makes dir a copy of t, unless it is one.
func (t *tree) write(dir string) error {
	if t.isAt(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, f := range t.files {
		path := filepath.Join(dir, f.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := atomicfile.Write(path, f.data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
