//go:build !linux

package headstart

func useHugePage() {}
