package approval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/policy"
)

const teamRules = `

rule(id = "git.push", when = command("git", "push"), decision = "prompt", justification = "Publishes.")
prefix_rule(["ls"])
`

func checkLine(dst []byte, p *policy.Policy, line []byte) []byte {
	c, err := ParseCheck(line, DefaultContext(), "/repo")
	if err != nil {
		return AppendError(dst, err)
	}
	v, r, err := c.Decide(p, nil)
	if err != nil {
		return AppendError(dst, err)
	}
	return c.AppendResult(dst, &v, &r)
}

const pushLine = `{"action":{"kind":"exec_command","command":["bash","-lc","git push"],"cwd":"/repo","sandbox_permissions":"use_default",` +
	`"additional_permissions":null,"prefix_rule":null,"justification":null},` +
	`"context":{"approval_policy":"on-request","sandbox":"workspace-write","workspace":"/repo","home":"/home/user"}}`

func TestCheckLines(t *testing.T) {
	p := load(t, teamRules)
	const pwd = `{"action":{"kind":"exec_command","command":["pwd"]}`
	const skipped = `{"decision":"unmatched","matches":[],"requirement":{"type":"skip","bypass_sandbox":false}}`
	for _, tt := range [][2]string{
		{pushLine, `{"decision":"prompt","matches":[{"rule":"git.push","decision":"prompt","command":["git","push"],"source":"test.rules:3","justification":"Publishes."}],` +
			`"requirement":{"type":"needs_approval","reason":"` + "`bash -lc 'git push'`" + ` requires approval: Publishes.","proposed_execpolicy_amendment":null}}`},
		{`{"action":{"kind":"exec_command","command":["ls","-l"]}}`,
			`{"decision":"allow","matches":[{"rule":"test.rules:4","decision":"allow","command":["ls"],"source":"test.rules:4","justification":null}],"requirement":{"type":"skip","bypass_sandbox":true}}`},
		{pwd + `}`, skipped},
		{`{"action":{"kind":"execve","program":"/bin/pwd","argv":["pwd"]},"context":{"skill_roots":["/usr/../bin/"]}}`,
			`{"decision":"unmatched","matches":[],"requirement":{"type":"needs_approval","reason":"` + "`/bin/pwd`" + ` is a script of a skill","proposed_execpolicy_amendment":null}}`},
		{"\ufeff  " + pwd + `,"context":null}` + "\r\n", skipped},
		{pwd + `,"context":{"approval_policy":null,"sandbox":null,"workspace":null,"home":null}}`, skipped},
		{`{"context":{},"action":{"kind":"apply_patch","files":["a"]}}`, skipped},
		{pwd + `,"context":{"approval_policy":"untrusted"}}`,
			`{"decision":"unmatched","matches":[],"requirement":{"type":"needs_approval","reason":null,"proposed_execpolicy_amendment":["pwd"]}}`},
		{`{"action":{"kind":"exec_command","command":["pwd"],"sandbox_permissions":"require_escalated","justification":"May I?"}}`,
			`{"decision":"unmatched","matches":[],"requirement":{"type":"needs_approval","reason":"May I?","proposed_execpolicy_amendment":["pwd"]}}`},
		{`{"action":{"kind":"exec_command","command":["rm","-f","x"]},"context":{"approval_policy":{"granular":{"sandbox_approval":false,"rules":true,"mcp_elicitations":true}}}}`,
			`{"decision":"unmatched","matches":[],"requirement":{"type":"forbidden","reason":"rm -f style commands are not permitted. Use a safer approach"}}`},
	} {
		equal(t, tt[0], string(checkLine(nil, p, []byte(tt[0]))), tt[1])
	}

	unreadable := checkLine(nil, p, []byte(`{"action":{"kind":"exec_command","command":["sh","-c","$X"]}}`))
	equal(t, "the source of a rule that is in no file", gjson.GetBytes(unreadable, "matches.0.source").Str, "built-in")

	for line, want := range map[string]string{
		`{"action":{"kind":"mcp_tool_call","server":"s","tool":"t","approval_policy":7}}`: "action: approval_policy: want",

		`[]`:                                           "want a JSON object",
		`{}`:                                           `missing "action"`,
		`{"action":null}`:                              `missing "action"`,
		`{"action":{"kind":"exec_command"}}`:           `action: exec_command needs a "command"`,
		pwd + `,"extra":null}`:                         `unknown key "extra"`,
		pwd + `,"action":{}}`:                          `"action"`,
		pwd + `,"context":7}`:                          "context: want a JSON object",
		pwd + `,"context":{"mode":1}}`:                 `context: unknown key "mode"`,
		pwd + `,"context":{"sandbox":1}}`:              "context: sandbox: want a string",
		pwd + `,"context":{"sandbox":"none"}}`:         `context: sandbox: unknown sandbox "none": want read-only, workspace-write, danger-full-access or external`,
		pwd + `,"context":{"workspace":"rel"}}`:        `context: workspace: "rel" is not an absolute path`,
		pwd + `,"context":{"skill_roots":["skills"]}}`: `skill_roots: "skills" is not an absolute path`,
		pwd + `,"context":{"permissions":{"file_system":{"write":["out"]}}}}`:                `permissions: "out" is not an absolute path`,
		pwd + `,"context":{"approval_policy":{"granular":{"sandbox_approval":null}}}}`:       `granular: missing "sandbox_approval"`,
		pwd + `,"context":{"approval_policy":"sometimes"}}`:                                  `unknown approval policy "sometimes"`,
		pwd + `,"context":{"approval_policy":{"granular":{"rules":true}}}}`:                  `granular: missing "sandbox_approval"`,
		pwd + `,"context":{"approval_policy":{"granular":{"rules":1}}}}`:                     "rules: want true or false",
		pwd + `,"context":{"approval_policy":{"granular":{"rule":true}}}}`:                   `unknown granular switch "rule"`,
		pwd + `,"context":{"approval_policy":{"granular":{},"never":{}}}}`:                   `unknown key "never"`,
		pwd + `,"context":{"permissions":{"file_system":{"write":["/a"],"execute":["/"]}}}}`: `"execute"`,
	} {
		var got struct{ Error string }
		if err := json.Unmarshal(checkLine(nil, p, []byte(line)), &got); err != nil || !strings.Contains(got.Error, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got.Error, err, want)
		}
	}
}

func FuzzCheckLine(f *testing.F) {
	p := load(f, teamRules)
	f.Add([]byte(pushLine))
	f.Add([]byte(`{"action":{"kind":"execve","program":"/a/b","argv":["b"]},"context":{"skill_roots":["/a"],"permissions":{"network":{}}}}`))
	f.Add([]byte(`{"action":{"kind":"mcp_tool_call","server":"s","tool":"t","annotations":{},"approval_policy":{"granular":{}}}}`))
	f.Add([]byte(`{"action":{"kind":"apply_patch","patch":"*** Add File: /a/b"},"context":{"permissions":{"file_system":{"write":["/a"]}}}}`))
	f.Add([]byte(`{"action":{"kind":"network_access","host":"a","port":1},"context":{"mcp_approval_modes":{"s":"writes"},"keep_sandbox":true}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		out := checkLine(nil, p, line)
		if !json.Valid(out) {
			t.Fatalf("%q gives %q", line, out)
		}
		c, err := ParseCheck(line, DefaultContext(), "/repo")
		if err != nil {
			return
		}
		// Package json must read the same in it, and a session require the same of it.
		standard := Check{Context: DefaultContext()}
		if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &standard); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		standard.Action.Cwd = cmp.Or(standard.Action.Cwd, "/repo")
		equal(t, "the context", toJSON(t, c.Context), toJSON(t, standard.Context))
		if _, r, err := c.Decide(p, nil); err == nil {
			o, _ := standard.Preview(p, nil)
			equal(t, "the requirement", toJSON(t, r), toJSON(t, o.Requirement))
		}
		var again Context
		if err := json.Unmarshal([]byte(toJSON(t, c.Context)), &again); err != nil || toJSON(t, again) != toJSON(t, c.Context) {
			t.Errorf("%s comes back as %s, %v", toJSON(t, c.Context), toJSON(t, again), err)
		}
	})
}

func TestPreview(t *testing.T) {
	p := load(t, teamRules+`
rule(id = "reboot", when = command("reboot"), decision = "forbidden")
hook(name = "wip", when = command("git", "push", operands = "wip"), decision = "allow")
hook(name = "no-sl", event = "pre_tool_use", when = command("sl"), decision = "deny")
`)
	for script, want := range map[string]string{
		"ls":           "approved by policy",
		"reboot":       "forbidden by policy",
		"sl":           "denied by hook",
		"git push wip": "approved by hook",
		"git push":     "unanswered by user",
	} {
		c, err := ParseCheck([]byte(strings.Replace(pushLine, "git push", script, 1)), DefaultContext(), "")
		if err != nil {
			t.Fatal(err)
		}
		o, err := c.Preview(p, nil)
		equal(t, script, o.Status.String()+" by "+o.By.String(), want)
		equal(t, script+" may run", err == nil, o.Status == StatusApproved)
	}
}
