//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tree makes directories, and links written as "name -> target", in a new
// directory, which "@" in a target stands for.
func tree(t *testing.T, entries ...string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	for _, entry := range entries {
		if err != nil {
			break
		}
		if name, target, ok := strings.Cut(entry, " -> "); ok {
			err = os.Symlink(strings.Replace(target, "@", top, 1), top+"/"+name)
		} else {
			err = os.MkdirAll(top+"/"+name, 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func TestFind(t *testing.T) {
	top := tree(t, "home/.git", "home/notes", "home/repo/.git", "home/repo/sub/.git", "home/repo/a/b", "link -> home/repo", "me -> home")
	t.Setenv("HOME", top+"/me")
	for _, c := range []struct{ dir, cwd, workspace string }{
		{"/home/repo/a/b", "/home/repo/a/b", "/home/repo"},
		{"/home/repo/sub/absent", "/home/repo/sub/absent", "/home/repo/sub"},
		{"/link/a", "/home/repo/a", "/home/repo"},
		{"/home/notes", "/home/notes", "/home/notes"},
		{"/hom", "/hom", "/hom"},
		{"/home", "/home", ""},
		{"", "", ""},
	} {
		cwd, w, err := Find(top + c.dir)
		if c.workspace != "" {
			c.workspace = top + c.workspace
		}
		if err != nil || cwd != top+c.cwd || w.Workspace != c.workspace || w.Home != top+"/home" {
			t.Errorf("Find(%q) = %q, %+v, %v", c.dir, cwd, w, err)
		}
	}
	t.Setenv("HOME", "")
	if _, w, _ := Find("/"); w.Workspace != "" {
		t.Errorf("the workspace of / is %q", w.Workspace)
	}
}

func TestResolve(t *testing.T) {
	top := tree(t, "a/b", "keys", "a/up -> ../keys", "abs -> @/a/b", "dangling -> keys/new", "chain -> a/up", "back -> abs/../x", "loop -> loop")
	for path, want := range map[string]string{
		"/a/b":          "/a/b",
		"/absent/x":     "/absent/x",
		"/a/up/new/key": "/keys/new/key",
		"/abs":          "/a/b",
		"/dangling":     "/keys/new",
		"/chain/id":     "/keys/id",
		"/back":         "/a/x",
		"/loop/x":       "/loop/x",
	} {
		if got := Resolve(top + path); got != top+want {
			t.Errorf("Resolve(%q) = %q, want %q", path, strings.TrimPrefix(got, top), want)
		}
	}
}

func TestResolveLeavesDescriptors(t *testing.T) {
	for _, path := range []string{"/dev/fd/3", "/proc/self/fd/1", "/dev/stdin"} {
		if got := Resolve(path); got != path {
			t.Errorf("Resolve(%q) = %q", path, got)
		}
	}
}
