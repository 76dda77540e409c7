// Hook modules, diffs and journals, in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import type { Check } from "wasmapprove";
import { cases, root } from "./cases.js";
import { build, claude, cli, dir, hook, write } from "./cli.js";
import { usePage } from "./page.js";

describe("the flow in Chromium", () => {
  const inPage = usePage();

  it("runs a hook module under the same limits", async () => {
    const flags = ["-buildmode=c-shared", "-trimpath", "-ldflags=-s", "-o", join(dir, "probe.wasm")];
    const env = { ...process.env, GOOS: "wasip1", GOARCH: "wasm" };
    execFileSync("go", ["build", ...flags, "./internal/conformance/testdata/probe"], { cwd: root, env });
    const text = 'hook(name = "probe", event = "pre_tool_use", module = "probe.wasm")';
    const bundle = build("--name", "probe", "--version", "7", write("probe.rules", text)).toString("base64");

    // The probe does what the name of the tool says.
    const messages = {
      observe: "1 2000-01-01T00:00:00Z",
      reach: "true true 0 0",
      loop: "ran out of fuel",
      recurse: "exceeded the call depth limit",
      allocate: "exceeded the memory limit",
      grow: "1",
      panic: "panic: out of ideas",
      exit: "exited",
      sleep: "tried to sleep",
      print: "printed to standard output",
    };
    const tools = [...Object.keys(messages), "log", "observe"];
    const checks = tools.map((tool): Check => ({ action: { kind: "mcp_tool_call", server: "", tool } }));
    const module = readFileSync(join(dir, "probe.wasm"), "base64");
    const got = await inPage({ text, module, checks }, async (w, { text, module, checks }) => {
      const options = { name: "probe", version: 7, files: { "probe.wasm": w.bytes(module) } };
      const { bundle } = await w.compile([{ name: "probe.rules", text }], options);
      const policy = await w.load(bundle);
      return { bundle: w.base64(bundle), outcomes: checks.map((check) => policy.explain(check).outcome) };
    });

    assert(got.bundle === bundle, "the bundles differ");
    const { replies } = hook(tools.map((tool) => claude(tool, {})));
    for (const [i, message] of Object.values(messages).entries()) {
      const outcome = got.outcomes[i];
      assert.deepEqual([outcome?.status, outcome?.hook], ["denied", "probe"], tools[i]);
      assert(outcome?.message?.includes(message), outcome?.message);
      assert(replies[i]?.includes(message), replies[i]);
    }
    assert.notEqual(got.outcomes.at(-2)?.status, "denied");
    assert.deepEqual(got.outcomes.at(-1), got.outcomes[0], "a hook starts each call afresh");
  });

  it("compares two bundles", async () => {
    const before = build(
      "std:git",
      write("old.rules", 'prefix_rule(["make"])\nnetwork_rule("a.test", "https", "deny")'),
    );
    const after = build("std:fs", write("new.rules", 'prefix_rule([["make", "npm"], "x"], "prompt")'));
    const got = await inPage([before.toString("base64"), after.toString("base64")] as const, (w, [before, after]) =>
      w.diff(w.bytes(before), w.bytes(after)),
    );
    assert.deepEqual(got, JSON.parse(cli(["diff", "--json", write("old.wasm", before), "policy.wasm"]).stdout));
    assert(Object.values(got).every((changes) => changes.length > 0));
  });

  /** Replays a file under policy.wasm on both sides. */
  async function replay(name: string, bundle: Buffer) {
    const arg = { name, text: readFileSync(name, "utf8"), bundle: bundle.toString("base64") };
    const got = await inPage(arg, (w, { bundle, ...file }) => w.replay(w.bytes(bundle), [file]));
    assert.deepEqual(got, JSON.parse(cli(["replay", "--bundle", "policy.wasm", "--json", name]).stdout));
    return got;
  }

  it("replays what the hook made of hook-payloads.jsonl", async () => {
    const std = build("std");
    const { journal } = hook(cases("hook-payloads"));
    const same = await replay(journal, std);
    assert(same.entries > 40 && same.different === 0, JSON.stringify(same));
    const stricter = await replay(journal, build("std", write("echo.rules", 'prefix_rule(["echo"], "forbidden")')));
    assert(stricter.newly_forbidden > 0);
  });

  it("replays sessions with reviewers, retries and amendments", async () => {
    const sample = join(root, "journal/testdata/format1");
    const report = await replay(join(sample, "journal.jsonl"), build(join(sample, "policy.rules")));
    assert(report.entries > 0 && report.different === 0, JSON.stringify(report));
  });
});
