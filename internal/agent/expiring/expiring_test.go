package expiring

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestWriteSweepsNowAndThen(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name string) error { return Write(name, nil, func(string) time.Duration { return time.Hour }) }
	age := func(name string) error { return os.Chtimes(name, time.Time{}, time.Now().Add(-2*time.Hour)) }
	expect := func(err error, want ...string) {
		t.Helper()
		if got, _ := filepath.Glob("?"); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	expect(errors.Join(write("a"), age("a"), write("b")), "a", "b")
	expect(errors.Join(age(stampName), write("c")), "b", "c")
}
