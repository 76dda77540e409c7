//go:build !linux

package sources

// limitData does nothing: only Linux counts mapped memory against such a limit.
func limitData(int64) (lift func()) { return func() {} }
