//go:build !darwin && !windows

package workspace

func nameOnDisk(path string) string { return path }
