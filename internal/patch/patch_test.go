package patch

import (
	"slices"
	"testing"
)

func TestChanges(t *testing.T) {
	const text = "*** Begin Patch\r\n" +
		"*** Add File: new file.txt\r\n+*** Delete File: only content\r\n" +
		"  *** Update File:  old.go \n*** Move to: dir/new.go\n@@\n-a\n+b\n*** End of File\n" +
		"*** Delete File: /gone\n*** End Patch"
	want := []Change{
		{Path: "new file.txt"}, {Path: "old.go"}, {Path: "old.go", Delete: true}, {Path: "dir/new.go"}, {Path: "/gone", Delete: true},
	}
	if got := slices.Collect(Changes(text)); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
