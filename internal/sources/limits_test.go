//go:build limits && linux

package sources

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/compile"
)

// numbered returns n copies of line, with its number for each "#".
func numbered(n int, line string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
	}
	return text.String()
}

func padded(text string, size int) string { return text + strings.Repeat("#", size-len(text)) }

// build compiles text, and fails the test if a child has ever taken 1 GB.
func build(t *testing.T, text string) (*compile.Result, error) {
	t.Helper()
	write(t, "x.rules", text)
	s, err := Read("x.rules")
	if err != nil {
		return nil, err
	}
	r, err := s.Compile(t.Context(), compile.Options{Test: true})
	var u syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_CHILDREN, &u) != nil || u.Maxrss<<10 > 1e9 {
		t.Errorf("%.60q: a child took %d MiB", text, u.Maxrss>>10)
	}
	return r, err
}

func TestLimitsOfSourcesAdmit(t *testing.T) {
	t.Chdir(t.TempDir())
	wide := "prefix_rule(['t#', [" + strings.ReplaceAll(numbered(300, "'word#',"), "\n", "") + "]])"
	for _, c := range []struct {
		rules int
		text  string
	}{
		{abi.MaxRules, padded(numbered(abi.MaxRules, "prefix_rule(['t', '#'], match = ['t # x'], not_match = ['t'])"), abi.MaxSourceBytes)},
		{abi.MaxRules, numbered(abi.MaxRules, "rule('r#', command('t', 's#', flag = '-f'), 'prompt')")},
		{abi.MaxRules, numbered(abi.MaxRules, "rule('r#', command('t', 's#', flag = '-f'), 'prompt', match = ['t s# -f'], not_match = ['t s#'])")},
		{abi.MaxRules, numbered(abi.MaxRules/2, "host_executable('t#', ['/bin/t#'])\nnetwork_rule('h#.example', 'https', 'allow')")},
		{abi.MaxRules, fmt.Sprintf("for i in range(%d): prefix_rule([f't{i}'], match = [f't{i}'])", abi.MaxRules)},
		{11_000, padded(numbered(11_000, wide), abi.MaxSourceBytes)},
		{9_000, padded(numbered(9_000, strings.ReplaceAll(wide, "word", "w#_")), abi.MaxSourceBytes)}, // no word twice
		{1, "c = tool('a')\nfor i in range(49): c = not_(c)\nrule('r', c, 'prompt')"},
		{1, "rule('r', any_of([command('t%d' % i, flag = '-f') for i in range(90000)]), 'prompt')"},
	} {
		if r, err := build(t, c.text); err != nil || r.Rules != c.rules {
			t.Errorf("%.60q: %v", c.text, err)
		}
	}
}

func TestLimitsOfSourcesRefuse(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		padded("", abi.MaxSourceBytes+1):                                   "limit of 32 MiB",
		numbered(abi.MaxRules+1, "prefix_rule(['#'])"):                     "x.rules:200001:1: prefix_rule: more than the limit of 200000 rules",
		"c = tool('a')\nfor i in range(50): c = not_(c)":                   "nest more than 50 deep",
		"any_of([command('t%d' % i, flag = '-f') for i in range(110000)])": "limit of 4 MiB",
		"for i in range(1 << 60): pass":                                    "more than 100000000 steps",
		"x = 3\nfor i in range(99): x *= x":                                "limit is 3s",
		"'a' * (1000 << 20)":                                               "limit is 800 MiB",
		"[0] * 1000000000":                                                 "limit is 800 MiB",
		"x = [1]\nfor i in range(60): x = x + x":                           "limit is 800 MiB",
		"s = 'a' * 100000\ns.replace('a', s)":                              "limit is 800 MiB",
	} {
		if _, err := build(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimitOnAddressesAddsNoNoise(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -v 3000000 && exec "$@"`, "sh", must(os.Executable()), childFlag)
	if out, _ := cmd.CombinedOutput(); string(out) != "malformed request\n" {
		t.Errorf("got %q", out)
	}
}
