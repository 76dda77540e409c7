//go:build !linux

package oneshot

func useHugePage() {}
