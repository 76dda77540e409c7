package sources

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
)

// minStamped is the size from which it takes longer to read and hash a source than
// to find its digest in the cache.
const minStamped = 64 << 10

// digest returns the hash of an entry's text. For a large file the cache has a
// note of it, named after the file's stamp, with two frames: a seal, and the hash.
func (l Loader) digest(e *entry) ([]byte, error) {
	if e.stamp == nil {
		return hashOf(e.file.Text), nil
	}
	stamp := e.stamp
	name := hex.EncodeToString(hashOf(stamp))
	if note := splitFrames(l.fetch(name)); len(note) == 2 && bytes.Equal(note[0], hashOf(stamp, note[1])) {
		return note[1], nil
	}
	asStamped, err := e.read()
	digest := hashOf(e.file.Text)
	if asStamped {
		_ = l.store(name, hashOf(stamp, digest), digest) // or the next process hashes again
	}
	return digest, err
}

func hashOf(frames ...[]byte) []byte {
	h := sha256.New()
	writeFrames(h, frames...)
	return h.Sum(nil)
}
