package sources

import (
	"encoding/binary"
	"io"
	"strconv"
)

// Cache keys, cache entries and the child's pipes are all made of frames: a
// 32-bit length, then that many bytes. Reading one copies nothing.

// writeFrames leaves errors to the reader, who will find a frame missing.
func writeFrames(w io.Writer, frames ...[]byte) {
	for _, frame := range frames {
		_, _ = w.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(frame))))
		_, _ = w.Write(frame)
	}
}

// splitFrames returns the frames of data, or nil if the last one is cut short.
func splitFrames(data []byte) (frames [][]byte) {
	for len(data) > 0 {
		if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
			return nil
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		frames, data = append(frames, data[4:end:end]), data[end:]
	}
	return frames
}

func number(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }
