package shell

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
)

// A scriptCase is a line of testdata/*.txt that starts with "$ ", and the indented
// lines below it. Each is a fact that must be found, or with "no" the start of
// one that must not. In a script, ⏎ is a line feed and ␍ a carriage return.
type scriptCase struct {
	script string
	want   []string
}

func scriptCases(t testing.TB) (cases []scriptCase) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, "\r\n")
			if script, ok := strings.CutPrefix(line, "$ "); ok {
				cases = append(cases, scriptCase{script: strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(script)})
			} else if want, ok := strings.CutPrefix(line, "  "); ok {
				c := &cases[len(cases)-1]
				c.want = append(c.want, strings.Split(want, " ¦ ")...)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

func TestScripts(t *testing.T) {
	for _, c := range scriptCases(t) {
		got := facts(mustRead(t, c.script))
		for _, want := range c.want {
			ok := slices.Contains(got, want)
			if start, negated := strings.CutPrefix(want, "no "); negated {
				ok = !slices.ContainsFunc(got, func(fact string) bool { return strings.HasPrefix(fact, start) })
			}
			if !ok {
				slices.Sort(got)
				t.Errorf("%q: want %q, got %s", c.script, want, strings.Join(slices.Compact(got), " ¦ "))
			}
		}
	}
}

func TestCarrier(t *testing.T) {
	for _, c := range []struct {
		argv        []string
		transparent bool
		status      string
	}{
		{[]string{"/bin/zsh", "-lc", "ls"}, true, "proven"},
		{[]string{"bash", "-euo", "pipefail", "-c", "ls"}, true, "proven"},
		{[]string{"./bash", "-c", "ls"}, false, "proven"},
		{[]string{"bash", "-ic", "ls"}, false, "proven"},
		{[]string{"bash", "-o", "allexport", "-c", "ls"}, false, "proven"},
		{[]string{"fish", "-c", "ls"}, false, "proven"},
		{[]string{"pwsh", "-Command", "ls"}, false, "unreadable"},
		{[]string{"sh", "-c", "ls &>/dev/null id"}, true, "unreadable"},
		{[]string{"sh", "-c", `echo $'\' ; id ; #'`}, true, "unreadable"},
		{[]string{"zsh", "-c", "x='a b'; ls $x"}, true, "unproven"},
		{[]string{"zsh", "-c", "cat $PWD:h/a"}, true, "unproven"},
		{[]string{"zsh", "-c", "x='*(e:id:)'; echo $~x"}, true, "unproven"},
		{[]string{"zsh", "-c", `echo "$x:8080" ${x}:h`}, true, "proven"},
		{[]string{"bash", "-c", "ec\x00ho"}, true, "unreadable"},
		{[]string{"bash", "-c", "ls # \xff"}, true, "unreadable"},
	} {
		s, err := new(Reader).Read(c.argv, "/repo", testWorld)
		if err != nil || s.Parts[0].Transparent != c.transparent || status(s) != c.status {
			t.Errorf("%q: got %+v, %v; want transparent %v and %s", c.argv, s.Parts, err, c.transparent, c.status)
		}
	}
}

func TestLimits(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, abi.MaxScriptBytes/len(unit)-2) }
	for _, script := range []string{
		strings.Repeat("a", abi.MaxScriptBytes+1),
		fill("( "), fill("("), fill("{ "), fill("if "), fill("${x:-"), fill("$("), fill("$(("), fill("time "), fill("sudo "),
		"[[ " + fill("a && "), "$((" + fill("! "),
		strings.Repeat("( ", 101) + "a" + strings.Repeat(" )", 101),
		strings.Repeat("#\n", 5000) + "echo \"\n" + strings.Repeat("# $(a)\n", 200) + "\"",
		"x=aaaaaaaa;" + strings.Repeat(`x="$x$x";`, 40),
	} {
		if _, err := new(Reader).Read([]string{"bash", "-c", script}, "/repo", testWorld); !errors.Is(err, ErrLimit) {
			t.Errorf("%.20q: got %v, want a limit", script, err)
		}
	}
}

func TestLargeScripts(t *testing.T) {
	for script, parts := range map[string]int{
		strings.Repeat("echo $(", 100) + "a" + strings.Repeat(")", 100):    102,
		strings.Repeat("git status -s\n", 10_000):                          10_001,
		strings.Repeat("cd a && ", 1_000) + "a":                            1_002,
		strings.Repeat("a && b || ", 10_000) + "a #\\ \nb \\\nc":           20_003,
		strings.Repeat("a | ", 20_000) + "a":                               20_002,
		"if a; then b; " + strings.Repeat("elif a; then b; ", 5000) + "fi": 10_003,
		"cat <<'E'\n" + strings.Repeat("rm -rf /\n", 116_000) + "E":        2,
		"a\n" + strings.Repeat("  # rm x\n\n", 10_000) + "b":               3,
		"cat <<E\n" + strings.Repeat("# rm x\n", 10_000) + "E":             2,
		"echo " + strings.Repeat("{a,b}", 1000):                            2,
		"echo " + strings.Repeat("{", 10_000) + ",":                        2,
	} {
		if s := mustRead(t, script); len(s.Parts) != parts || status(s) != "proven" {
			t.Errorf("%.20q: %d parts, %s; want %d, proven", script, len(s.Parts), status(s), parts)
		}
	}
}

func TestLinks(t *testing.T) {
	w := testWorld
	w.Resolve = func(p string) string { return strings.Replace(p, "/repo/keys", "/home/me/.ssh", 1) }
	if got, want := show(new(Reader).Locate("./keys//id", "/repo", w)...), "/repo/keys/id /home/me/.ssh/id"; got != want {
		t.Errorf("Locate: got %s, want %s", got, want)
	}
	for script, want := range map[string]string{
		"cat keys/*":       "reads: ‹/repo/keys/*› ‹/home/me/.ssh/*›",
		"cat keys/../.env": "reads: /repo/.env /home/me/.env",
		"rm keys":          "deletes: /repo/keys",
		"rm -r keys/":      "deletes: /repo/keys /home/me/.ssh",
	} {
		s, err := new(Reader).Read([]string{"sh", "-c", script}, "/repo", w)
		if err != nil || !slices.Contains(facts(s), want) {
			t.Errorf("%s: got %q, %v; want %s", script, facts(s), err, want)
		}
	}
}

// TestTable compiles every line, and checks that none is lost or names what is not there.
func TestTable(t *testing.T) {
	found := map[*program]bool{}
	var check func(map[string]*spec)
	check = func(specs map[string]*spec) {
		for _, s := range specs {
			found[s.ready().program] = true
			if s.is != "" && lookup(s.is) == nil || slices.Contains(s.implied, nil) {
				t.Errorf("%s names a program or an option that is not listed", s.program.name)
			}
			for _, m := range s.modes {
				if _, ok := m.layout.options[nil]; ok {
					t.Errorf("%s: a mode names an option that is not listed", s.program.name)
				}
			}
			check(s.subs)
		}
	}
	for name := range programs().numbers {
		check(map[string]*spec{name: lookup(name)})
	}
	for _, table := range tables() {
		for i := range table {
			if !found[&table[i]] {
				t.Errorf("%s is hidden by another line", table[i].name)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range scriptCases(f) {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		argv := []string{"bash", "-c", script}
		Plain(argv)
		s, err := new(Reader).Read(argv, "/repo", testWorld)
		if errors.Is(err, ErrLimit) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		next := 0
		for i, p := range s.Parts {
			if p.Parent >= i || p.Readings[0] != next || p.Readings[1] <= next {
				t.Fatalf("part %d is out of order: %+v", i, p)
			}
			next = p.Readings[1]
		}
		for i, r := range s.Readings {
			if r.Lead > len(r.Words) || r.Piped[0] > r.Piped[1] || r.Piped[1] > i {
				t.Fatalf("reading %d points outside: %+v", i, r)
			}
			for _, file := range slices.Concat(r.Reads, r.Lists, r.Writes, r.Deletes, []abi.Word{r.Dir}) {
				if !strings.HasPrefix(file.Text, "/") || strings.Contains(file.Text+"/", "/../") || strings.Contains(file.Text, unknownText) {
					t.Fatalf("%q is no clean absolute path", file.Text)
				}
			}
		}
	})
}
