// Package xdg says where the user's own wasmapprove files go. It follows the
// XDG base directory variables, and their defaults, on every system.
//
// Each function returns "" if there is neither a variable nor a home directory.
package xdg

import (
	"os"
	"path/filepath"
)

// Cache returns the directory for what can be computed again.
func Cache() string { return dir("XDG_CACHE_HOME", ".cache") }

// Config returns the directory for the user's rules and settings.
func Config() string { return dir("XDG_CONFIG_HOME", ".config") }

// State returns the directory for the journal and other records.
func State() string { return dir("XDG_STATE_HOME", ".local/state") }

// dir ignores relative paths: they would name a place within whatever project
// the program is started in.
func dir(variable, belowHome string) string {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "wasmapprove")
	}
	if home, _ := os.UserHomeDir(); filepath.IsAbs(home) {
		return filepath.Join(home, belowHome, "wasmapprove")
	}
	return ""
}
