//go:build validate

package main

import (
	"path/filepath"
	"testing"
)

// loadInNode prints the imports of a module, and its answer to one query.
const loadInNode = `
const module = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
const { memory, alloc, evaluate } = new WebAssembly.Instance(module).exports;
console.log(JSON.stringify(WebAssembly.Module.imports(module)));
if (process.argv[2]) {
  const input = Buffer.from(process.argv[2]), at = alloc(input.length);
  new Uint8Array(memory.buffer).set(input, at);
  const answer = evaluate(at, input.length);
  console.log(Buffer.from(memory.buffer, Number(answer >> 32n), Number(answer & 0xffffffffn)).toString());
}`

func TestBundlesAreValidElsewhere(t *testing.T) {
	dir := t.TempDir()
	writeTestFile(t, filepath.Join(dir, "empty.rules"), "")
	writeTestFile(t, filepath.Join(dir, "large.rules"), threeWordRules(10_000))
	for _, sources := range [][]string{{"empty.rules"}, {"large.rules"}, {"std", "std:dev"}} {
		bundle := buildBundle(t, dir, sources...)
		if got := runIn(t, dir, "wasm-validate", bundle); got != (outcome{}) {
			t.Errorf("%s: wasm-validate: %+v", sources, got)
		}
		if got := runIn(t, dir, "node", "-e", loadInNode, bundle); got != (outcome{stdout: "[]\n"}) {
			t.Errorf("%s: node: %+v", sources, got)
		}
	}

	bundle := buildBundle(t, dir, "large.rules")
	want := runIn(t, dir, "wasmapprove", "execpolicy", "check", "--bundle", bundle, "tool499", "sub19", "--flag9999")
	if got := runIn(t, dir, "node", "-e", loadInNode, bundle, `{"argv":["tool499","sub19","--flag9999"]}`); got.stdout != "[]\n"+want.stdout {
		t.Errorf("node: got %+v, want %+v", got, want)
	}
}
