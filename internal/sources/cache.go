package sources

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/rules"
)

// The cache keeps its newest entries, up to these bounds.
const (
	maxEntries    = 256
	maxCacheBytes = 4 * abi.MaxBundleBytes
)

// A slot is the place in the cache for one set of sources. Its name is a hash
// of the sources and the compiler.
//
// The file there has three frames: a seal, a list of the other files that the
// sources read, and the bundle. A bundle checks itself, and the seal ties it
// and the list to the slot's name. The file is only ever replaced whole, so
// processes need no lock, and a mapping of it never changes.
type slot struct {
	Loader
	set  *Set
	name string
}

// slot returns nil if there is no cache to use.
func (l Loader) slot(s *Set) *slot {
	if l.Cache == "" {
		return nil
	}
	compiler, err := compilerIdentity()
	if err != nil {
		return nil
	}
	frames := [][]byte{compiler}
	for _, e := range s.entries {
		frames = append(frames, []byte(e.builtin), []byte(e.file.Name), e.file.Text, number(s.firstIn(e.file.Dir)))
	}
	return &slot{l, s, hex.EncodeToString(hashOf(frames...))}
}

func hashOf(frames ...[]byte) []byte {
	h := sha256.New()
	writeFrames(h, frames...)
	return h.Sum(nil)
}

// compilerIdentity differs from one build of this program to the next, even if
// they have one version. Hashing the executable would take longer than a check.
func compilerIdentity() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var id bytes.Buffer
	writeFrames(&id, []byte(path), number(int(info.Size())), strconv.AppendInt(nil, info.ModTime().UnixNano(), 10))
	if build, ok := debug.ReadBuildInfo(); ok { // some packagers give every file one time
		writeFrames(&id, []byte(build.Main.Version))
	}
	return id.Bytes(), nil
}

func (s *slot) path() string { return filepath.Join(s.Cache, s.name) }

func (s *slot) seal(b *bundle.Bundle, list []byte) []byte {
	return hashOf([]byte(s.name), b.Digest[:], list)
}

// get returns the slot's bundle, or nil unless it is whole and up to date.
func (s *slot) get() *bundle.Bundle {
	if s == nil {
		return nil
	}
	frames := splitFrames(s.read())
	if len(frames) != 3 {
		return nil
	}
	seal, list := frames[0], frames[1]
	b, err := bundle.Open(frames[2])
	if err != nil || !bytes.Equal(seal, s.seal(b, list)) || !s.unchanged(list, b.Hooks) {
		return nil
	}
	return b
}

// read returns the slot's file, unless another user may have written it.
func (s *slot) read() []byte {
	data, _ := s.contents(s.path(), func(path string) (*file, error) {
		f, err := openRegular(path)
		if err == nil && !private(f.info) {
			f.Close()
			return nil, fs.ErrPermission
		}
		return f, err
	}, 2*abi.MaxBundleBytes)
	return data
}

// list has three frames for each file: its directory, its name and its digest.
func (s *slot) list(files []rules.File) []byte {
	var list bytes.Buffer
	for _, f := range files {
		writeFrames(&list, number(s.set.firstIn(f.Dir)), []byte(f.Name), f.Digest[:])
	}
	return list.Bytes()
}

// unchanged reports whether every file of a list still has its digest. Each
// hook's module is such a file, so this also finds any damage to those.
func (s *slot) unchanged(list []byte, hooks []bundle.Hook) bool {
	for item := range slices.Chunk(splitFrames(list), 3) {
		i, err := strconv.Atoi(string(item[0]))
		if err != nil || i < 0 || i >= len(s.set.entries) || len(item) != 3 {
			return false
		}
		path := filepath.Join(s.set.entries[i].file.Dir, string(item[1]))
		data, err := s.contents(path, openRegular, abi.MaxBundleBytes)
		if err != nil || !hasDigest(data, item[2], hooks) {
			return false
		}
	}
	return true
}

// hasDigest compares a hook's module with the bundle's copy, which takes a
// fraction of the time that hashing the two would.
func hasDigest(data, digest []byte, hooks []bundle.Hook) bool {
	for _, h := range hooks {
		if bytes.Equal(h.Digest[:], digest) {
			return h.Is(data)
		}
	}
	sum := sha256.Sum256(data)
	return bytes.Equal(sum[:], digest)
}

// put does not sync: what a crash leaves behind has no seal that fits.
func (s *slot) put(b *bundle.Bundle, files []rules.File) error {
	if err := os.MkdirAll(s.Cache, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(s.Cache, s.name+".*")
	if err != nil {
		return err
	}
	if dir, err := os.Stat(s.Cache); err == nil {
		_ = f.Chmod(dir.Mode() & 0o644) // for whoever else may read the cache
	}
	list := s.list(files)
	writeFrames(f, s.seal(b, list), list, b.Unsigned)
	if err = f.Close(); err == nil {
		err = os.Rename(f.Name(), s.path())
	}
	if err != nil {
		os.Remove(f.Name())
	}
	trim(s.Cache, maxEntries, maxCacheBytes)
	return err
}

// trim removes the oldest entries past either bound. What a killed process left
// half written counts as an entry.
func trim(dir string, entries int, size int64) {
	listing, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, e := range listing {
		key, _, _ := strings.Cut(e.Name(), ".")
		if info, err := e.Info(); err == nil && len(key) == hex.EncodedLen(sha256.Size) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, f := range files {
		if size -= f.Size(); i >= entries || size < 0 {
			os.RemoveAll(filepath.Join(dir, f.Name()))
		}
	}
}
