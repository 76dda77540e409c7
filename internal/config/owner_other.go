//go:build !unix

package config

// UserWritable reports false: access lists are not examined.
func UserWritable(string) bool { return false }
