package workspace

import "path/filepath"

func nameOnDisk(path string) string {
	name, _ := filepath.EvalSymlinks(path) // which on Windows also mends the case
	return name
}
