package wazero

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/wasmapprove/wasmapprove/runtime"
)

// NewCached returns an engine like [New] that keeps native code in dir, which
// loads sooner than the interpreter's. A hook gets there by [Precompile], and a
// rule module when a second engine loads its code. An entry that is damaged
// is built again, and a directory that is missing, cannot be written or is "" only
// costs time.
//
// Nothing is removed from dir. Each entry is a directory there, dated by its last use,
// which whoever can read dir can use.
//
// What is in dir is run as native code, so nothing untrusted may write there.
func NewCached(dir string) runtime.Engine { return cached{dir: dir, uncached: new(tiered)} }

// Precompile checks a hook module and makes sure that dir has its native code,
// which takes seconds for a hook in Go. It runs none of the module.
func Precompile(dir string, hook []byte) error {
	m, err := runtime.LoadHook(cached{dir: dir, eager: true, uncached: new(tiered)}, hook)
	if err != nil {
		return err
	}
	return m.Close()
}

type cached struct {
	dir   string
	eager bool // compile what is missing, and do not wait until that pays

	uncached *tiered
}

func (c cached) Compile(p *runtime.Program) (runtime.Code, error) {
	known := c.uncached.find(p)
	again := known != nil && known.loads.Load() > 0 // as for each further amendment of a session
	if again || c.dir == "" || p.Tangle > maxTangle || !p.Hook && len(p.Binary) > maxRuleCode {
		return c.uncached.Compile(p)
	}
	e := entry(filepath.Join(c.dir, entryName(p)))
	if e.intact() {
		if code, err := e.open(p); err == nil {
			_ = os.Chtimes(string(e), time.Time{}, time.Now()) // for whoever trims dir
			return known.adopt(code), nil
		}
	}
	// An entry that is there is damaged, or empty. Its removal also keeps other processes
	// from building it at the same time.
	if _, err := os.Lstat(string(e)); err == nil && os.RemoveAll(string(e)) == nil || c.eager {
		code, err := e.build(p)
		if err != nil {
			return nil, err
		}
		return known.adopt(code), nil
	}
	if p.Hook {
		return interpretUntil(p, cached{dir: c.dir, eager: true, uncached: c.uncached}, 1)
	}
	_ = os.MkdirAll(string(e), 0o700) // so that the next load builds it
	return c.uncached.Compile(p)
}

// entryName differs for each version of wazero, which would otherwise add files of
// its own to an entry that is sealed.
func entryName(p *runtime.Program) string {
	h := sha256.New()
	h.Write(p.Binary)
	h.Write([]byte(goruntime.GOOS + goruntime.GOARCH))
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range build.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				h.Write([]byte(dep.Version))
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// maxRuleCode is many times the code of any rule module that wasmapprove emits.
// More would keep a caller waiting while it is compiled.
const maxRuleCode = 256 << 10

// An entry is the directory of one program: wazero's files, and our checksum of
// them. wazero's own check skips its headers, and it never replaces a bad file.
type entry string

const checksumFile = "checksum"

// open compiles p, reading or filling the files of e.
func (e entry) open(p *runtime.Program) (runtime.Code, error) {
	cache, err := wazero.NewCompilationCacheWithDir(string(e))
	if err != nil {
		return nil, err
	}
	return compile(p, cache)
}

// build compiles p, and creates e, whole or not at all.
func (e entry) build(p *runtime.Program) (runtime.Code, error) {
	if draft, err := e.draft(); err == nil {
		defer os.RemoveAll(string(draft))
		if code, err := draft.open(p); err == nil {
			if draft.seal() == nil {
				_ = os.Remove(string(e))                // if another process has left it empty
				_ = os.Rename(string(draft), string(e)) // fails if another process was first
			}
			return code, nil
		}
	}
	return compile(p, nil)
}

func (e entry) draft() (entry, error) {
	parent := filepath.Dir(string(e))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "draft-")
	return entry(dir), err
}

func (e entry) seal() error {
	sum, err := e.checksum()
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(string(e), checksumFile), []byte(sum), 0o600); err != nil {
		return err
	}
	return e.share()
}

// share makes e as readable as the directory that it is in.
func (e entry) share() error {
	parent, err := os.Stat(filepath.Dir(string(e)))
	if err != nil {
		return err
	}
	return filepath.WalkDir(string(e), func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir():
			return os.Chmod(path, parent.Mode()&0o755)
		}
		return os.Chmod(path, parent.Mode()&0o644)
	})
}

func (e entry) intact() bool {
	want, err := os.ReadFile(filepath.Join(string(e), checksumFile))
	if err != nil {
		return false
	}
	sum, err := e.checksum()
	return err == nil && sum == string(want)
}

// checksum lists the files of e, each with its size and CRC. It is there to find
// damage: whoever could forge a CRC here could write a new checksum as well.
func (e entry) checksum() (list string, err error) {
	root := os.DirFS(string(e))
	err = fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || name == checksumFile {
			return err
		}
		f, err := root.Open(name)
		if err != nil {
			return err
		}
		crc := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		size, err := io.Copy(crc, f)
		list += fmt.Sprintf("%08x %d %s\n", crc.Sum32(), size, name)
		return errors.Join(err, f.Close())
	})
	return list, err
}
