package suggest_test

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/approval"
	"github.com/wasmapprove/wasmapprove/internal/suggest"
	"github.com/wasmapprove/wasmapprove/internal/workload"
	"github.com/wasmapprove/wasmapprove/journal"
)

// suggestions plays scripts under the untrusted mode. The user approves each,
// unless it starts with "deny " or "ignore ". With "escalate ", it is to leave the
// sandbox. "tool " and "host " make it another kind of action.
func suggestions(t *testing.T, scripts []string) string {
	t.Helper()
	p, err := workload.Policy(workload.Rules)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	var out bytes.Buffer
	var denied, ignored bool
	user := approval.ReviewerFunc(func(context.Context, approval.Request) (approval.ReviewDecision, error) {
		switch {
		case ignored:
			return approval.ReviewDecision{}, approval.ErrUnanswered
		case denied:
			return approval.ReviewDecision{}, nil
		}
		return approval.ReviewDecision{Kind: approval.Approved}, nil
	})
	session := approval.NewSession(approval.Config{Policy: p, User: user, Observe: journal.NewRecorder(&out, p, journal.Options{}).Observe})
	for _, s := range scripts {
		s, denied = strings.CutPrefix(s, "deny ")
		s, ignored = strings.CutPrefix(s, "ignore ")
		_, _ = session.Begin("", approval.Context{Sandbox: approval.WorkspaceWrite, Workspace: "/repo"}).Approve(t.Context(), actionOf(s))
	}
	survey := suggest.NewSurvey(p)
	for e, err := range journal.Entries(journal.Input{Reader: &out}) {
		if err != nil {
			t.Fatal(err)
		}
		survey.AddPrompt(e)
		survey.AddDenial(e)
	}
	result, err := survey.Suggest(5)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, s := range result.Suggestions {
		lines = append(lines, fmt.Sprint(s.Saves, " ", strings.Join(s.Rules, " + ")))
	}
	return regexp.MustCompile(`rule\(id = "allow\.[^"]*", when = (argv\(.*?\)), decision = "allow"\)`).ReplaceAllString(strings.Join(lines, "; "), "$1")
}

func actionOf(s string) abi.Action {
	switch kind, rest, _ := strings.Cut(s, " "); kind {
	case "tool":
		return abi.Action{Kind: abi.MCPToolCall, Server: "s", Tool: rest}
	case "host":
		return abi.Action{Kind: abi.NetworkAccess, Host: rest}
	case "escalate":
		return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", rest}, SandboxPermissions: abi.RequireEscalated}
	}
	return abi.Action{Kind: abi.ExecCommand, Command: []string{"bash", "-lc", s}}
}

func TestSuggestions(t *testing.T) {
	for scripts, want := range map[string]string{
		"go test ./a; go test ./b; go test -run X ./c; ls a; ls -l; make": `3 argv("go", "test", more = True); 2 argv("ls", more = True)`,
		"cargo build --release -v; cargo build --release":                 `2 argv("cargo", "build", "--release", more = True)`,
		"cd a && go vet .; cd b && go vet -x; cd c":                       `3 argv("cd", more = True) + argv("go", "vet", more = True)`,
		"go test ./a; go test ./b; go test ./c > out":                     `2 argv("go", "test", more = True)`,
		"npm run lint; npm run lint -- -q; npm run build":                 `2 argv("npm", "run", "lint", more = True)`,
		"python3 -m pytest a; python3 -m pytest b":                        `2 argv("python3", "-m", "pytest", more = True)`,
		"cargo --version; cargo --version; cargo -V":                      `2 argv("cargo", "--version")`,
		"go env -json; go env -json":                                      `2 argv("go", "env", "-json", more = True)`,
		"make; make":                                                      `2 argv("make")`,
		"aws s3 ls a; aws s3 ls b":                                        `2 argv("aws", "s3", "ls", more = True)`,
		"docker compose -f a ps; docker compose -f b ps":                  "",
		"tool-x send-command -a; tool-x send-command -b":                  "",
		"rm out; rm out":                                                  `2 argv("rm", "out")`,
		"escalate go get ./a; escalate go get ./b":                        `2 prefix_rule(pattern = ["go", "get"], decision = "allow")`,
		"git push origin a; git push origin a":                            "", // the rule has no id
		"rm -r tmp; ignore rm -r tmp":                                     `2 exempt("recursive-delete", when = argv("rm", "-r", "tmp")) + argv("rm", "-r", "tmp")`,
		"ignore rm -r tmp; ignore rm -r tmp":                              "",
		"tool list; tool list; tool run_sql; tool run_sql":                `2 rule(id="always.mcp__s__list", when=tool("mcp__s__list"), decision="allow")`,
		"host a.example; host a.example":                                  `2 network_rule(host="a.example", protocol="https", decision="allow", justification="Allow https_connect access to a.example")`,

		// Nothing covers a denial.
		"go test ./a; go test ./a; go test ./b; deny go test ./c":        `2 argv("go", "test", "./a", more = True)`,
		"go test ./a; go test ./a; deny timeout 5 /bin/go test ./a":      "",
		"go test ./a; go test ./a; deny go test $X":                      "",
		"git fetch -v; git fetch -q; deny git -C d fetch":                "",
		"cat a; cat b; deny cat c":                                       "",
		"rm -r tmp; rm -r tmp; deny rm -r tmp":                           "",
		"tool list; tool list; deny tool list":                           "",
		"host a.example; host a.example; deny host A.example":            "",
		"tool --token abc; tool --token abc; ls $'\\e[2J'; go x\u202e y": "",
	} {
		if got := suggestions(t, strings.Split(scripts, "; ")); got != want {
			t.Errorf("%s\n got %s\nwant %s", scripts, got, want)
		}
	}
}

func TestNothingIsHandedOver(t *testing.T) {
	var scripts []string
	for s := range strings.SplitSeq(`bash|bash a.sh|sh -c "$X"|python3 -c 'print(1)'|python3 a.py|/usr/bin/python3.12 -u -|node -e 1|perl -pe 1|`+
		`sudo make install|env|xargs rm|ssh host uptime|npx jest|npm run|npm exec a|uv run python|uv run bash|awk 1|git|`+
		`docker run -it ubuntu bash|kubectl exec pod -- sh|python3 -m pip|source venv/bin/activate|ruby a.rb|`+
		`mksh|irb|ipython|nix-shell|psql|sqlite3 a.db|vim|tmux|adb shell|vagrant ssh|rails console|rails runner A|docker run -it ubuntu|`+
		`xvfb-run make|xvfb-run bash|unknown bash|valgrind ls|perf stat -a|nix develop -c a|cargo watch -x a|yarn node a.js|pnpm node -e 1|`+
		`swift|swift -|swift repl|scala|sbcl --noinform|unknown|aws ssm|aws ssm --region a describe-parameters|aws ssm start-session --target a|`+
		`aws ssm send-command --targets a|aws lambda invoke a|az vm run-command invoke|gcloud compute ssh a|aws s3|kubectl debug a`, "|") {
		scripts = append(scripts, s, s, "escalate "+s, "escalate "+s)
	}
	if got := suggestions(t, scripts); got != "" {
		t.Errorf("got %s", got)
	}
}
