//go:build !linux

package workspace

func isFreeOfLinks(string) bool { return false }
