package jsonl

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
)

func echo(dst, line []byte) []byte {
	if line == nil {
		return append(dst, "too long"...)
	}
	return append(dst, line...)
}

func TestLines(t *testing.T) {
	const limit = 100_000
	longest := strings.Repeat("x", limit)
	var many strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&many, i)
	}
	for _, c := range []struct{ name, in, want string }{
		{"empty", "", ""},
		{"as people save it", "\ufeff\r\n a \r\n\n\t\n\ufeffb", "a\nb\n"},
		{"at the limit", "\ufeff" + longest + "\r\na\n", longest + "\na\n"},
		{"over the limit", "a\n" + longest + "x\nb\n" + longest + longest, "a\ntoo long\nb\ntoo long\n"},
		{"in order", many.String(), many.String()},
	} {
		var answered, read strings.Builder
		if err := NewReader(strings.NewReader(c.in), limit).Answer(&answered, echo); err != nil {
			t.Fatal(err)
		}
		for r := NewReader(strings.NewReader(c.in), limit); ; {
			line, err := r.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			fmt.Fprintf(&read, "%s\n", echo(nil, line))
		}
		if answered.String() != c.want || read.String() != c.want {
			t.Errorf("%s: answered %.40q and read %.40q, want %.40q", c.name, &answered, &read, c.want)
		}
	}
}

func TestAnswerDoesNotWaitForMore(t *testing.T) {
	in, ask := io.Pipe()
	answers, out := io.Pipe()
	go func() { out.CloseWithError(NewReader(in, 100).Answer(out, echo)) }()
	defer ask.Close()
	lines := bufio.NewReader(answers)
	for _, step := range [][2]string{{"a\n", "a\n"}, {"b\n\n", "b\n"}, {"c\nunfini", "c\n"}, {"shed\n", "unfinished\n"}} {
		_, _ = io.WriteString(ask, step[0])
		if got, err := lines.ReadString('\n'); got != step[1] {
			t.Fatalf("after %q, got %q, %v", step[0], got, err)
		}
	}
}

func TestAnswerReportsErrors(t *testing.T) {
	broken := errors.New("broken")
	var out strings.Builder
	in := io.MultiReader(strings.NewReader("a\ntorn"), iotest.ErrReader(broken))
	if err := NewReader(in, 100).Answer(&out, echo); !errors.Is(err, broken) || out.String() != "a\n" {
		t.Errorf("on a failed read, got %q, %v", &out, err)
	}
	r, w := io.Pipe()
	r.CloseWithError(broken)
	if err := NewReader(strings.NewReader(strings.Repeat("a\n", 1<<20)), 100).Answer(w, echo); !errors.Is(err, broken) {
		t.Errorf("on a failed write, got %v", err)
	}
}

func TestUTF16IsNamed(t *testing.T) {
	for _, text := range []string{"\xff\xfe{\x00}\x00\n\x00", "\xfe\xff\x00{\x00}"} {
		if err := NewReader(strings.NewReader(text), 10).Answer(io.Discard, echo); err == nil || !strings.Contains(err.Error(), "UTF-16") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLargeLinesAreAnsweredOneAtATime(t *testing.T) {
	var busy atomic.Int32
	lines := strings.Repeat(strings.Repeat("x", LargeBytes)+"\n", 8)
	err := NewReader(strings.NewReader(lines), LargeBytes).Answer(io.Discard, func(dst, _ []byte) []byte {
		if busy.Add(1) > 1 {
			t.Error("two at once")
		}
		time.Sleep(5 * time.Millisecond)
		busy.Add(-1)
		return dst
	})
	if err != nil {
		t.Error(err)
	}
}
