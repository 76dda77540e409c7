// What the package adds of its own, in Node.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { CompileError, compile, load, type Result, replay } from "wasmapprove";
import * as small from "wasmapprove/bundle";
import { script } from "./cases.js";

const bundleOf = async (text: string) => (await compile([{ name: "team.rules", text }])).bundle;
const push = await bundleOf('prefix_rule(["git", "push"], "prompt")');

describe("wasmapprove/bundle", () => {
  it("refuses what is no bundle, and every damaged one", async () => {
    await assert.rejects(small.load(new TextEncoder().encode("<!doctype html>")), /not a wasmapprove bundle/);
    await assert.rejects(small.load("policy.wasm" as never), /expected an ArrayBuffer/);
    for (let at = 0; at < push.length; at += at < push.length - 150 ? 37 : 1) {
      await assert.rejects(small.load(push.subarray(0, at)), /bundle/, `cut at ${at}`);
      await assert.rejects(small.load(push.map((byte, i) => (i === at ? ~byte : byte))), /bundle/, `changed at ${at}`);
    }
  });

  it("refuses another version by name", async () => {
    const bytes = Buffer.from(push);
    bytes.write("wasmapprove_abi_2", bytes.indexOf("wasmapprove_abi_1"));
    const digestSection = 53;
    createHash("sha256")
      .update(bytes.subarray(0, -digestSection))
      .digest()
      .copy(bytes, bytes.length - 32);
    await assert.rejects(small.load(bytes), /written for wasmapprove_abi_2/);
  });

  it("refuses a bundle that needs more", async () => {
    for (const text of [
      'rule(id = "x", when = command("x"), decision = "prompt")',
      'hook(name = "x", matcher = "*", decision = "deny")',
    ]) {
      await assert.rejects(small.load(await bundleOf(text)), /load it with "wasmapprove"/);
    }
  });

  it("takes any view, and a section after the digest", async () => {
    const padded = Buffer.concat([Buffer.alloc(3), push, Buffer.from("\0\x17\x15wasmapprove.signature!")]);
    for (const bytes of [padded.subarray(3), push.slice().buffer]) {
      assert.equal((await small.load(bytes)).check(["git", "push"]).decision, "prompt");
    }
  });

  it("keeps words and answers apart", async () => {
    const words = [
      '"',
      "\\",
      "é😀",
      "a\nb",
      "",
      '","',
      "x".repeat(2000),
      ...Array.from({ length: 5000 }, (_, i) => `w${i}`),
    ];
    const bundle = await small.load(await bundleOf(`prefix_rule(["x", ${JSON.stringify(words)}])`));
    for (const word of [...words, ...words]) {
      const prefix = bundle.check(["x", word]).matchedRules[0]?.prefixRuleMatch.matchedPrefix;
      assert.deepEqual(prefix, ["x", word]);
      prefix?.pop(); // no later answer sees this
    }
    assert.equal(bundle.check(["x", "w1", "y".repeat(5 << 20)]).decision, "allow");
    for (const argv of [[], "git push", [1], [null]]) assert.throws(() => bundle.check(argv as never), /strings/);
  });
});

describe("wasmapprove", () => {
  it("refuses a damaged bundle", () => assert.rejects(load(push.subarray(0, -1)), /damaged bundle/));

  it("describes a bundle", async () => {
    const policy = await load(push);
    assert.deepEqual(policy.manifest, {
      name: "",
      version: 0,
      rules: 1,
      digest: Buffer.from(push.slice(-32)).toString("hex"),
    });
    assert.deepEqual(policy.rules()[0]?.pattern, [["git"], ["push"]]);
  });

  it("gives ~ and . a meaning without a context", async () => {
    const policy = await load(await bundleOf('rule(id = "x", when = reads("~/a", "./b"), decision = "forbidden")'));
    for (const text of ["cat ~/a", "cat b"]) {
      const result = policy.check({ action: { kind: "exec_command", command: ["sh", "-c", text] } });
      assert.equal((result as Result).decision, "forbidden", text);
    }
  });

  it("finds each command in its script", async () => {
    const text = "echo '😀 git push' # git push\ngit push; sudo git push; bash -c 'ls; id'";
    const { parts } = (await load(push)).explain(script(text));
    const marked = [...text.split("")];
    for (const { span } of parts) if (span) marked[span[0]] = `«${marked[span[0]]}`;
    assert.equal(marked.join(""), "«echo '😀 git push' # git push\n«git push; «sudo «git push; «bash -c '«ls; «id'");
    for (const part of parts.slice(1)) assert.equal(text.slice(...(part.span ?? [0, 0])), part.text);
  });

  it("refuses what overflows the stack, and goes on", async () => {
    const policy = await load(push);
    for (let i = 0; i < 3; i++) {
      assert.match(policy.check(script("(".repeat(100_000))).error ?? "", /nests/);
      assert.equal((policy.check(script("git push")) as Result).decision, "prompt");
    }
  });

  it("decides up to each limit, and names the one that is passed", async () => {
    const policy = await load(push);
    const nested = (n: number) => script(`${'echo "$('.repeat(n)}git push${')"'.repeat(n)}`);
    const long = (n: number) => script("git push #".padEnd(n, "a"));
    const call = (value: string) =>
      `{"action":{"kind":"mcp_tool_call","server":"a","tool":"b","arguments":{"a":${value}}}}`;
    const deep = (n: number) => call("[".repeat(n - 3) + "]".repeat(n - 3));
    const large = (n: number) => call(`"${"a".repeat(n - call('""').length)}"`);
    for (const [make, limit, name] of [
      [nested, 100, /more than 100 deep/],
      [long, 1 << 20, /1 MiB/],
      [deep, 200, /200 levels/],
      [large, 16 << 20, /16 MiB/],
    ] as const) {
      assert.equal(policy.check(make(limit)).error, undefined, `${name}`);
      assert.match(policy.check(make(limit + 1)).error ?? "", name);
    }
  });

  it("explains a long script, with one copy of each rule", async () => {
    const policy = await load(push);
    const { parts } = policy.explain(script("git push; ".repeat(10_000)));
    assert.deepEqual(parts[10_000]?.matches[0]?.rule, policy.rules()[0]);
    assert.equal(parts[1]?.matches[0]?.rule, parts[10_000]?.matches[0]?.rule);
  });

  it("stops a source that wants 16 GB, and prints nothing", async (t) => {
    const log = t.mock.method(console, "log");
    await assert.rejects(bundleOf('x = ["a" * (1 << 29) + str(i) for i in range(32)]'), /limit of 1 GiB of memory/);
    assert.equal(log.mock.callCount(), 0);
  });

  it("says where a source is wrong", async () => {
    const error = await bundleOf('\n"é"; prefx_rule(["a"])').catch((error) => error);
    assert(error instanceof CompileError);
    const problem = { line: 2, column: 6, message: "undefined: prefx_rule", hint: "did you mean prefix_rule?" };
    assert.deepEqual(error.problems, [{ file: "team.rules", ...problem }]);
    await assert.rejects(compile(["std:nope"]), /no pack "std:nope"/);
    await assert.rejects(compile(['prefix_rule(["a"])']), /not a built-in pack/);
    await assert.rejects(compile([]), /one or more/);
  });

  it("compiles each source as it is given", async () => {
    const sources = ["a", "b"].map((word) => ({ name: "same.rules", text: `prefix_rule(["${word}"])` }));
    const rules = (await load((await compile(sources)).bundle)).rules();
    assert.deepEqual(
      rules.map((rule) => rule.pattern),
      [[["a"]], [["b"]]],
    );
  });

  it("loads helper files, and lints", async () => {
    const text = 'load("lib/_a.rules", "word")\nprefix_rule([word])\nprefix_rule([word])';
    const { findings } = await compile([{ name: "a.rules", text }], {
      files: { "lib/_a.rules": 'word = "ls"' },
      test: true,
    });
    assert.deepEqual(
      findings.map((finding) => finding.line),
      [3],
    );
  });

  it("reports lines that are no journal", async () => assert.equal((await replay(push, "[]\n")).malformed, 1));

  it("sets no globals", () =>
    assert.deepEqual(
      ["Go", "load", "engine"].filter((name) => name in globalThis),
      [],
    ));
});

it("stays within its download sizes", () => {
  const gzipped = (file: string) => gzipSync(readFileSync(new URL(`../dist/${file}`, import.meta.url))).length;
  assert(gzipped("bundle.js") <= 2000);
  assert(gzipped("index.js") + gzipped("evaluator.wasm") <= 1_800_000);
});
