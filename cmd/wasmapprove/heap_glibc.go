//go:build linux && cgo

package main

import (
	"math"
	"os"
	"syscall"
)

// Where there is a C compiler, Go links the C library for package net. Its malloc
// reserves 64 MiB of addresses for each thread, which under "ulimit -v" leaves none for
// the next thread's stack. It takes other orders only as a process starts.
func init() {
	const arenas = "MALLOC_ARENA_MAX"
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur == math.MaxUint64 {
		return
	}
	if _, set := os.LookupEnv(arenas); set {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = syscall.Exec(self, os.Args, append(os.Environ(), arenas+"=1")) // or make do
	}
}
