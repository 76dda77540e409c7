package approval

import (
	"testing"
	"testing/fstest"

	"github.com/wasmapprove/wasmapprove/compile"
	"github.com/wasmapprove/wasmapprove/internal/wasm/wasmtest"
	"github.com/wasmapprove/wasmapprove/policy"
)

func TestSessionRunsHookModules(t *testing.T) {
	result, err := compile.Bundle(compile.Options{}, compile.Source{
		Name: "test.rules",
		Text: []byte(`
prefix_rule(["curl"])
hook(name = "make", when = command("make"), module = "allow.wasm")
hook(name = "curl", when = command("curl"), module = "loop.wasm", event = "pre_tool_use")`),
		Root: fstest.MapFS{
			"allow.wasm": {Data: wasmtest.Answering(`{"decision":"allow"}`)},
			"loop.wasm":  {Data: wasmtest.Module{Evaluate: "loop br 0 end unreachable"}.Bytes()},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(result.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	r := newRig(t, in(Untrusted), func(c *Config) { c.Policy = p })
	equal(t, "message", r.expect(bash("curl x"), "hook denied").Message, `hook "curl" failed: ran out of fuel`)
	equal(t, "hook", r.expect(bash("make"), "hook approved").Hook, "make")
	r.expect(escalated("make"), "user denied")
	r.expect(bash("ls"), "user denied")
}
