package shell

import "testing"

func TestInDir(t *testing.T) {
	for _, tt := range [][3]string{
		{"", "", ""},
		{"/repo", "a/../b/", "/repo/b"},
		{"/repo", "/etc//x", "/etc/x"},
		{"/repo", `..\x`, `/repo/..\x`},
		{"", `c:\repo\`, "C:/repo"},
		{"", `C:\`, "C:/"},
		{"C:/repo", `..\x`, "C:/x"},
		{`C:\repo`, "src/a", "C:/repo/src/a"},
		{`C:\repo`, `D:\a\..\b`, "D:/b"},
		{`C:\repo`, "/d/a", "D:/a"},
		{`C:\repo`, `..\..\D:\x`, "C:/D:/x"},
		{`C:\repo`, `\\nas\share`, "/nas/share"},
		{"/etc", `C:\..\tmp`, `/etc/C:\..\tmp`},
	} {
		if got := InDir(tt[0], tt[1]); got != tt[2] {
			t.Errorf("InDir(%q, %q) = %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}
