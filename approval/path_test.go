package approval

import (
	"fmt"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

func TestWritablePaths(t *testing.T) {
	p := load(t, testRules)
	for _, tt := range []struct {
		workspace, file string
		want            RequirementType
	}{
		{"/repo", "a b/é.go", Skip},
		{"/repo", "../repository/a", NeedsApproval},
		{"/repo", "src/.git/a", Skip},
		{"/repo", ".GIT/config", NeedsApproval},
		{"/repo", ".g\tit/config", NeedsApproval},
		{"/repo", ".\t./etc/a", NeedsApproval},
		{"C:/repo", "src/a", Skip},
		{"C:/repo", "C:/repo/a", Skip},
		{"C:/repo", "D:/repo/a", NeedsApproval},
		{`C:\repo`, `src\a`, Skip},
		{`C:\repo`, `..\a`, NeedsApproval},
		{`C:\`, "a", NeedsApproval},
	} {
		a := abi.Action{Kind: abi.ApplyPatch, Cwd: tt.workspace, Patch: "*** Begin Patch\r\n*** Add File: " + tt.file + "\r\n+x\r\n*** End Patch\r\n"}
		equal(t, tt.file, require(t, p, a, with(in(OnRequest), func(c *Context) { c.Workspace = tt.workspace })).Type, tt.want)
	}
}

func TestPathsWithBackslashes(t *testing.T) {
	for file, want := range map[string]bool{`src\a`: true, `c:\repo\a`: true, `..\a`: false, `C:\Windows`: false, `.git\config`: false} {
		equal(t, file, covers(writing("C:/repo"), writing(file), `C:\repo`), want)
	}
	above := Context{Home: `C:\Users\me`, Workspace: `C:\Users`}
	equal(t, "the workspace", above.World(&abi.Action{}, nil).Workspace, "")
}

func TestManyGrantedPaths(t *testing.T) {
	paths := make([]string, 2000)
	for i := range paths {
		paths[i] = fmt.Sprint("/srv/", i)
	}
	r := newRig(t, in(OnRequest))
	r.user.answer = approved
	r.expect(request(writing(paths...)), "user approved")
	r.expect(patching(paths...), "policy approved")
	r.expect(patching("/srv/1999/.git/a"), "user approved")
	r.expect(patching("/srv/2000"), "user approved")
}
