package shell

import (
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// compareWithParser times Read, and the bare parse that it is measured against.
func compareWithParser(b *testing.B, scripts []string) {
	b.Run("parse", func(b *testing.B) {
		b.ReportAllocs()
		parser := syntax.NewParser()
		for i := 0; b.Loop(); i++ {
			_, _ = parser.Parse(strings.NewReader(scripts[i%len(scripts)]), "")
		}
	})
	b.Run("read", func(b *testing.B) {
		b.ReportAllocs()
		var r Reader
		for i := 0; b.Loop(); i++ {
			if _, err := r.Read([]string{"bash", "-lc", scripts[i%len(scripts)]}, "/repo", testWorld); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkEveryday(b *testing.B) {
	compareWithParser(b, []string{
		`grep -n "func main" cmd/server/main.go | head -20`,
		`cd /repo/web && npm run build 2>&1 | tail -5`,
		`git add -A && git commit -m "Handle an empty list of users"`,
		`sed -n '10,40p' internal/store/store.go`,
	})
}

func BenchmarkManyCommands(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) { compareWithParser(b, []string{strings.Repeat("cat a | wc -l && ", n/2) + "ls"}) })
	}
}

// BenchmarkRepetition reads what would be slow if an argument cost as much as
// those before it. Some of it is refused.
func BenchmarkRepetition(b *testing.B) {
	for start, unit := range map[string]string{
		"A=1": " A=1", "cat": " <a", "cp": " -t a b", "find -delete": " -name a", "find": " -exec a {} +", "sed": " -i .a", "git": " -c alias.a=b",
		"command": " -p", "make": " -C a", "cd a": "; cd a", "x=a": "; x+=a", "tool": " -a b", "trap a 0": "; trap a 0", "b": "&&cd a",
	} {
		argv := []string{"bash", "-c", start + strings.Repeat(unit, 1_000_000/len(unit)) + " a"}
		b.Run(start, func(b *testing.B) {
			for b.Loop() {
				_, _ = new(Reader).Read(argv, "/repo", testWorld)
			}
		})
	}
}
