package sources

import (
	"context"
	"fmt"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
)

// A Loader gets bundles from sources and from files. The zero value has no
// cache.
type Loader struct {
	// Cache is the directory that keeps compiled sources, and nothing else. If
	// it is missing, unwritable or damaged, that costs time and nothing more.
	Cache string

	// Native is the directory that keeps native code, likewise.
	Native string

	// OneShot says that the process is about to exit, so that large files may be
	// mapped into memory for good instead of read.
	OneShot bool
}

// Load reads the named sources and returns their bundle.
func (l Loader) Load(ctx context.Context, names ...string) (*bundle.Bundle, error) {
	s, err := Read(names...)
	if err != nil {
		return nil, err
	}
	return l.Bundle(ctx, s)
}

// Bundle returns the bundle of s, which it compiles unless the cache has it.
func (l Loader) Bundle(ctx context.Context, s *Set) (*bundle.Bundle, error) {
	slot := l.slot(s)
	if b := slot.get(); b != nil {
		return b, nil
	}
	result, err := s.Compile(ctx, compile.Options{})
	if err != nil {
		return nil, err
	}
	b, err := bundle.Open(result.Bundle)
	// Of many processes that miss at once, only the first to finish goes on to the
	// hooks. If put fails, the next process will compile again.
	if err == nil && slot != nil && slot.get() == nil && slot.put(b, result.Files) == nil {
		l.Precompile(ctx, b)
	}
	return b, err
}

// Open opens the bundle in a file.
func (l Loader) Open(path string) (*bundle.Bundle, error) {
	data, err := l.contents(path, openAny, abi.MaxBundleBytes)
	if err != nil {
		return nil, readError(path, err)
	}
	b, err := bundle.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}
