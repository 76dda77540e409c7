//go:build bash

package shell

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasmapprove/wasmapprove/abi"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first script")
	seeds     = flag.Uint64("scripts", 1000, "how many scripts to run in bash")
)

// standIn logs its directory, name and arguments. It fails if it is named no.
const standIn = `#!/bin/sh
line="$PWD|${0##*/}"
for arg; do line="$line|$arg"; done
printf '%s\0' "$line" >>"$LOG"
[ "${0##*/}" != no ]
`

// TestAgainstBash runs generated scripts, made of stand-in programs, in real bash.
func TestAgainstBash(t *testing.T) {
	compareWithBash(t, func(random *rand.Rand) string { return (&generator{random}).expand("LIST", 0) })
}

// compareWithBash checks that whatever bash ran was found, with its arguments and
// its directory, unless the script was called unreadable.
func compareWithBash(t *testing.T, generate func(*rand.Rand) string) {
	root := sandbox(t)
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		script := generate(rand.New(rand.NewPCG(seed, 0)))
		s, err := new(Reader).Read([]string{"bash", "-c", script}, root+"/home/work", abi.World{Home: root + "/home"})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if counts[status(s)]++; status(s) == "unreadable" {
			continue
		}
		for _, ran := range runInBash(t, root, script) {
			counts["commands"]++
			if !wasFound(s, ran) {
				t.Errorf("seed %d: bash ran %q, which was not found in this %s script: %q", seed, ran, status(s), script)
				break
			}
		}
	}
	if t.Log(counts); counts["proven"] == 0 || counts["commands"] == 0 {
		t.Error("nothing was compared")
	}
}

// sandbox makes a directory with the stand-ins, the wrappers and some files.
func sandbox(t *testing.T) string {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	must(os.MkdirAll(root+"/bin", 0o700))
	must(os.MkdirAll(root+"/home/work/d/d", 0o700))
	must(os.WriteFile(root+"/home/work/f.txt", nil, 0o600))
	for _, name := range []string{"p", "q", "no"} {
		must(os.WriteFile(root+"/bin/"+name, []byte(standIn), 0o700))
	}
	for _, name := range []string{"bash", "sh", "cat", "env", "nice", "xargs", "find"} {
		program, err := exec.LookPath(name)
		must(err)
		must(os.Symlink(program, root+"/bin/"+name))
	}
	return root
}

func runInBash(t *testing.T, root, script string) (ran [][]string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	log := filepath.Join(t.TempDir(), "log")
	cmd := exec.CommandContext(ctx, root+"/bin/bash", "--norc", "-c", script)
	cmd.Dir, cmd.Env = root+"/home/work", []string{"PATH=" + root + "/bin", "HOME=" + root + "/home", "LOG=" + log}
	if _, err := cmd.CombinedOutput(); cmd.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%v:\n%s", err, script)
	}
	text, _ := os.ReadFile(log) // there is none if no stand-in ran
	for line := range strings.SplitSeq(string(text), "\x00") {
		if line != "" {
			ran = append(ran, strings.Split(line, "|"))
		}
	}
	return ran
}

// wasFound reports whether a part, as written, fits a directory and a command.
func wasFound(s *Script, ran []string) bool {
	return slices.ContainsFunc(s.Parts, func(p Part) bool {
		readings := s.Readings[p.Readings[0]:p.Readings[1]]
		return fits(readings[0].Argv, ran[1:]) && slices.ContainsFunc(readings, func(r abi.Reading) bool {
			return fits([]abi.Word{{Text: strings.Replace(r.Dir.Text, "/**", "*", 1), Glob: r.Dir.Glob}}, ran[:1])
		})
	})
}

// fits reports whether args are what argv describes. An unknown word may be any number.
func fits(argv []abi.Word, args []string) bool {
	pattern := "(?s)^"
	for _, w := range argv {
		if !w.Glob {
			pattern += regexp.QuoteMeta(w.Text + "|")
			continue
		}
		glob := strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\\\\`, `\\`, `\\\[`, `\[`, `\*`, `[^|]*`, `\?`, `[^|]`, `\[`, `[`, `\]`, `]`)
		pattern += `(` + glob.Replace(regexp.QuoteMeta(w.Text)) + `\|)*`
	}
	// A glob that names no file stays as it is, and stands for one that it could have named.
	line := strings.ReplaceAll(strings.Join(args, "|"), "[ef]", "e")
	return regexp.MustCompile(strings.NewReplacer(`\[ef\]`, "e", `\[ef]`, "e").Replace(pattern) + "$").MatchString(line + "|")
}

// grammar has the forms of each symbol. The first of each leads to no nesting.
var grammar = map[string][]string{
	"LIST": {"SIMPLE", "STMT; STMT", "STMT\nSTMT\nSTMT", "STMT && STMT", "STMT || STMT; SIMPLE", "STMT && STMT || STMT", "STMT # NAME\nSTMT"},
	"STMT": {
		"SIMPLE", "SIMPLE", "EFFECT", "EFFECT", "EFFECT", "SIMPLE | STMT", "{ STMT; } | SIMPLE", "{ ! EFFECT; }", "( LIST )", "{ LIST; }",
		"{ SIMPLE & wait; }", "if LIST; then LIST; else LIST; fi", "if STMT; then STMT; elif STMT; then STMT; fi",
		"for VAR in WORD WORD; do LIST; done", "for VAR in a b; do STMT; NAME && continue; STMT; done", "while STMT; do LIST; break; done",
		"case WORD in a) STMT;& b) STMT;; *) STMT;; esac", "[[ WORD == a ]]", "{ f() { SIMPLE; EFFECT; }; f WORD; }",
		"{ cat <<'E'\nq `p`\nE\n}", "{ p <<E\n$(SIMPLE)\nE\n}", "{ bash <<'E'\np a; q b\nE\n}", "echo 'q a' | sh",
		`bash -c 'p "$1" $x; q "$@"' - WORD WORD`, "echo WORD | xargs NAME", `find . -name f.txt -exec NAME {} WORD \;`,
	},
	"EFFECT": {
		"VAR=WORD", "VAR=WORD", "set -- WORD b", "shift", "VAR+=WORD", "VAR='a b'", "cd d", "cd ..", "cd missing", "cd -", "cd", "pushd d", "popd", "command cd d",
		"set -e", "set +e", "{ cd d || exit; }", "eval VAR=b", "read VAR <<<WORD", "unset VAR", "export VAR=WORD", "VAR=$(SIMPLE)",
	},
	"SIMPLE": {"NAME $x \"$y\"", "NAME WORD WORD", "NAME WORD 2>&1", "WRAPPER NAME WORD", "VAR=WORD NAME WORD", "NAME \\\n WORD >/dev/null"},
	"WORD": {
		"a", "b", "-f", "''", `'a b'`, `"a\"\b"`, `a\ b`, "$VAR", `"$VAR"`, `a${VAR}b`, `"$VAR"$VAR`, "*.txt", `'*'`, "{a,b}", "a{1..3}", "{,a}{b}", "~", "~/a",
		"a=~", `"$PWD"`, `$'a\tb'`, "$(echo WORD)", `"$(echo WORD)"`, `"$(printf '%s-' a WORD)"`, `"$(pwd)"`, "$(SIMPLE)", "<(SIMPLE)", "`q`", "${VAR:-a}", "$?", `"$1"`, `"$@"`, "[ef].tx?", "{a,WORD}", "WORD-WORD",
	},
	"WRAPPER": {"env", "env CI=1", "nice -n 1", "command", "env -C d", "nice env"},
	"NAME":    {"p", "q", "no", `\p`, `"q"`},
	"VAR":     {"x", "y"},
}

var symbols = regexp.MustCompile(`LIST|STMT|EFFECT|SIMPLE|WORD|WRAPPER|NAME|VAR`)

type generator struct{ *rand.Rand }

func (g *generator) expand(text string, depth int) string {
	return symbols.ReplaceAllStringFunc(text, func(symbol string) string {
		forms := grammar[symbol]
		if depth > 6 || depth > 3 && (symbol == "LIST" || symbol == "STMT") {
			forms = forms[:min(len(forms), 1)]
		}
		return g.expand(forms[g.IntN(len(forms))], depth+1)
	})
}
