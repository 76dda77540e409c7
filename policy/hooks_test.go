package policy_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/policy"
	"github.com/wasmapprove/wasmapprove/runtime"
	"github.com/wasmapprove/wasmapprove/runtime/wazero"
)

// hookLayer compiles rules beside allow.wasm, deny.wasm, silent.wasm and, if it is
// given, hook.wasm.
func hookLayer(tb testing.TB, level policy.Level, rules string, hook []byte) policy.Layer {
	tb.Helper()
	source, err := compile.File(fstest.MapFS{
		"hooks.rules": {Data: []byte(rules)},
		"allow.wasm":  {Data: wasmtest.Answering(`{"decision":"allow"}`)},
		"deny.wasm":   {Data: wasmtest.Answering(`{"decision":"deny","message":"No."}`)},
		"silent.wasm": {Data: wasmtest.Answering(`{}`)},
		"hook.wasm":   {Data: hook},
	}, "", "hooks.rules")
	if err != nil {
		tb.Fatal(err)
	}
	result, err := compile.Bundle(compile.Options{}, source)
	if err != nil {
		tb.Fatal(err)
	}
	b, err := bundle.Open(result.Bundle)
	if err != nil {
		tb.Fatal(err)
	}
	return policy.Layer{Level: level, Bundle: b}
}

func runHooks(tb testing.TB, p *policy.Policy, script string, in abi.HookInput) policy.HookResult {
	v, err := p.Evaluate(bash(script), testWorld)
	if err != nil {
		tb.Error(err)
	}
	return p.RunHooks(&v, in)
}

var (
	request   = abi.HookInput{Event: abi.PermissionRequest}
	escalated = abi.HookInput{Event: abi.PermissionRequest, Escalated: true}
	beforeUse = abi.HookInput{Event: abi.PreToolUse}
)

func TestRunHooks(t *testing.T) {
	const (
		prompt = "prefix_rule(['git', 'push'], decision = 'prompt')\n"
		allow  = "hook(name = 'a', when = command('git'), decision = 'allow')\n"
		lift   = "hook(name = 'l', when = command('git'), decision = 'allow', bypass_sandbox = True)\n"
		deny   = "hook(name = 'd', when = command('git', 'push', flag = '-f'), decision = 'deny')\n"
		guard  = "hook(name = 'g', when = command('git', 'push'), decision = 'deny', message = 'Stop.', event = 'pre_tool_use')\n"
	)
	module := func(name, more string) string {
		return fmt.Sprintf("hook(name = '%s', module = '%[1]s.wasm', %s)\n", name, more)
	}
	for _, c := range []struct {
		name, managed, user, project, script string
		in                                   abi.HookInput
		want                                 string
	}{
		{name: "allow", user: prompt + allow, script: "git push", in: request, want: "a: allow"},
		{name: "an allow must cover every part", user: allow, script: "git push; make", in: request},
		{name: "deny wins", user: allow + deny, script: "git push -f", in: request, want: `d: deny denied by hook "d"`},
		{name: "deny of a lower layer wins", managed: allow, project: module("deny", ""), script: "git push", in: request, want: "deny: deny No."},
		{name: "a deny in doubt leaves it to a reviewer", user: module("allow", "") + deny, script: "git push $F", in: request},
		{name: "silence", user: module("silent", "") + module("allow", ""), script: "ls", in: request, want: "allow: allow"},
		{name: "matcher", user: module("deny", "matcher = 'apply_patch'"), script: "ls", in: request},
		{name: "forbidden", user: "prefix_rule(['ls'], decision = 'forbidden')\n" + module("allow", ""), script: "ls", in: request},

		{name: "before use", user: guard, script: "cd x && git push", in: beforeUse, want: "g: deny Stop."},
		{name: "before use, in doubt", user: guard, script: "git $X", in: beforeUse, want: "g: deny Stop."},
		{name: "before use, no allow", user: module("allow", "event = 'pre_tool_use'"), script: "ls", in: beforeUse},
		{name: "the other event", user: deny, script: "git push -f", in: beforeUse},

		{name: "escalation", user: allow + module("allow", ""), script: "git push", in: escalated},
		{name: "escalation, declared", user: allow + lift, script: "git push", in: escalated, want: "l: allow"},
		{name: "escalation, declared module", user: module("allow", "bypass_sandbox = True"), script: "ls", in: escalated, want: "allow: allow"},
		{name: "the wider allow is reported", user: allow + lift, script: "git push", in: request, want: "l: allow"},

		{name: "managed prompt", managed: prompt, user: lift, project: module("allow", ""), script: "git push", in: request},
		{name: "managed prompt, unreadable", managed: prompt, user: module("allow", ""), script: "$X", in: request},
		{name: "managed prompt, own hook", managed: prompt + allow, script: "git push", in: request, want: "a: allow"},
		{name: "no managed prompt", managed: prompt, user: allow, script: "git fetch", in: request, want: "a: allow"},
		{name: "user's prompt, project's hook", user: prompt, project: allow, script: "git push", in: request},
		{name: "project's prompt, user's hook", user: allow, project: prompt, script: "git push", in: request, want: "a: allow"},
	} {
		p := openLayers(t, hookLayer(t, policy.Managed, c.managed, nil), hookLayer(t, policy.User, c.user, nil), hookLayer(t, policy.Project, c.project, nil))
		result, got := runHooks(t, p, c.script, c.in), ""
		if result != (policy.HookResult{}) {
			got = strings.TrimSpace(fmt.Sprintf("%s: %s %s", result.Rule.ID, result.Decision, result.Message))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

const oneHook = "hook(name = 'mine', when = command('git'), module = 'hook.wasm')\n"

func TestFailedHookDenies(t *testing.T) {
	for want, hook := range map[string][]byte{
		"ran out of fuel":                      wasmtest.Module{Evaluate: "loop br 0 end i64.const 0"}.Bytes(),
		"trapped":                              wasmtest.Module{Evaluate: "unreachable"}.Bytes(),
		"returned a pointer out of range":      wasmtest.Module{Evaluate: "i64.const -1"}.Bytes(),
		`returned a malformed answer, ""`:      wasmtest.Answering(""),
		`returned a malformed answer, "\xff!"`: wasmtest.Answering("\xff!"),
		"it is not an object":                  wasmtest.Answering(`"allow"`),
		`unknown key "behavior"`:               wasmtest.Answering(`{"behavior":"deny"}`),
		"decision is not a string":             wasmtest.Answering(`{"decision":false}`),
		"decision is neither":                  wasmtest.Answering(`{"decision":"block"}`),
		"duplicate":                            wasmtest.Answering(`{"decision":"deny","decision":"allow"}`),
	} {
		p := openLayers(t, hookLayer(t, policy.User, "hook(name = 'yes', module = 'allow.wasm')\n"+oneHook, hook))
		got := runHooks(t, p, "git push", request)
		if got.Decision != abi.HookDeny || got.Err == nil || !strings.HasPrefix(got.Message, `hook "mine" failed: `) || !strings.Contains(got.Message, want) {
			t.Errorf("got %+v, want a denial with %s", got, want)
		}
		if next := runHooks(t, p, "ls", request); next.Decision != abi.HookAllow {
			t.Errorf("%s: the next call gave %+v", want, next)
		}
	}
}

func TestDamagedHookDenies(t *testing.T) {
	layer := hookLayer(t, policy.User, oneHook, wasmtest.Answering(`{"decision":"allow"} `))
	file := layer.Bundle.Unsigned
	file[len(file)-1] = '\n'
	if got := runHooks(t, openLayers(t, layer), "git push", request); got.Decision != abi.HookDeny || !errors.Is(got.Err, bundle.ErrDamaged) {
		t.Errorf("got %+v", got)
	}
}

// A hookSpy is an engine that counts the hooks that it compiles, and keeps what
// was last written to an instance.
type hookSpy struct {
	loads atomic.Int32
	input atomic.Value
}

type spiedCode struct {
	runtime.Code
	spy *hookSpy
}

type spiedInstance struct {
	runtime.Instance
	spy *hookSpy
}

func (s *hookSpy) Compile(p *runtime.Program) (runtime.Code, error) {
	code, err := wazero.Interpreter().Compile(p)
	if !p.Hook {
		return code, err
	}
	s.loads.Add(1)
	return spiedCode{code, s}, err
}

func (c spiedCode) Instantiate(h runtime.Host) (runtime.Instance, error) {
	in, err := c.Code.Instantiate(h)
	return spiedInstance{in, c.spy}, err
}

func (in spiedInstance) Write(offset int, src []byte) {
	in.spy.input.Store(string(src))
	in.Instance.Write(offset, src)
}

func TestHookIsLoadedOnceWhenItFires(t *testing.T) {
	spy := new(hookSpy)
	p, err := policy.New(policy.Options{Engine: spy}, hookLayer(t, policy.User, oneHook, wasmtest.Answering("{}")))
	if err != nil {
		t.Fatal(err)
	}
	runHooks(t, p, "ls", request)
	if runHooks(t, p, "git push", beforeUse); spy.loads.Load() != 0 {
		t.Error("a hook that did not fire was loaded")
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { runHooks(t, p, "git push", request) })
	}
	if wg.Wait(); spy.loads.Load() != 1 {
		t.Errorf("the hook was loaded %d times", spy.loads.Load())
	}

	v, _ := p.Evaluate(bash("git push"), testWorld)
	p.RunHooks(&v, abi.HookInput{Event: abi.PermissionRequest, RunID: "7:retry", ToolName: "Bash", ToolInput: []byte(`{"command":"git push"}`), Escalated: true})
	want := `{"event":"permission_request","run_id":"7:retry","tool_name":"Bash","tool_input":{"command":"git push"},"escalated":true,"facts":` +
		string(v.Facts.AppendJSON(nil)) + "}"
	if got := spy.input.Load(); got != want || !strings.Contains(want, `"words":["git","push"]`) {
		t.Errorf("the hook was given\n%s\nwant\n%s", got, want)
	}

	if err := p.Close(); err != nil {
		t.Error(err)
	}
	if got := p.RunHooks(&v, request); !errors.Is(got.Err, runtime.ErrClosed) {
		t.Errorf("after Close: %+v", got)
	}
}

func TestFurtherHookModulesAreKeptFromTheirSecondCall(t *testing.T) {
	const rules = "hook('a', module = 'silent.wasm')\nhook('b', module = 'silent.wasm')\nhook('c', module = 'allow.wasm')"
	spy := new(hookSpy)
	p, err := policy.New(policy.Options{Engine: spy}, hookLayer(t, policy.User, rules, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for i, loads := range []int32{2, 3, 3} {
		if got := runHooks(t, p, "git push", request); got.Decision != abi.HookAllow || spy.loads.Load() != loads {
			t.Errorf("call %d gave %+v after %d loads, want %d", i, got, spy.loads.Load(), loads)
		}
	}
}

// BenchmarkDeclarativeHook compares a decision with and without a hook that fires.
func BenchmarkDeclarativeHook(b *testing.B) {
	const rules = "prefix_rule(['git', 'push'], decision = 'prompt')\n"
	for _, c := range []struct{ name, hook string }{
		{"none", ""},
		{"allow", "hook(name = 'h', when = command('git', 'push'), decision = 'allow')"},
		{"deny", "hook(name = 'h', when = command('git', 'push'), decision = 'deny', message = 'No.')"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := openLayers(b, hookLayer(b, policy.User, rules+c.hook, nil))
			for b.Loop() {
				if got := runHooks(b, p, "git push origin main", request); (got.Rule == nil) != (c.hook == "") {
					b.Fatalf("got %+v", got)
				}
			}
		})
	}
}
