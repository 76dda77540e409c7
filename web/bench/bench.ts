// Measures the built package beside its peers, and prints a Markdown table.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { compile, load } from "wasmapprove";
import { commands, corpus, packScripts, script } from "../test/cases.js";
import { time, webpeer } from "./measure.js";
import { cedar, makeRules, opaData, opaRules, wasmapprove } from "./peers.js";

const row = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
const micros = (n: number) => `${n.toFixed(n < 100 ? 2 : 0)} µs`;
const times = (n: number) => `${n.toFixed(1)}x`;

function sizes() {
  for (const files of [["bundle.js"], ["index.js", "evaluator.wasm"], ["compiler.wasm"]]) {
    const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(`dist/${file}`)).length, 0);
    row(`${files.join(" and ")}, gzipped`, `${bytes.toLocaleString("en")} bytes`, "");
  }
}

async function loader() {
  const rules = makeRules(1000);
  const asked = rules.filter((_, i) => i % 3 === 0);
  const queries = asked.map((rule) => [...rule.words, "--verbose"]);
  const engines = {
    "wasmapprove/bundle": wasmapprove,
    "opa-wasm, as Rego rules": opaRules,
    "opa-wasm, as a map in data": opaData,
    "cedar-wasm": cedar,
  };
  let ours: number | undefined;
  for (const [name, prepare] of Object.entries(engines)) {
    const decide = await prepare(rules);
    assert.deepEqual(
      queries.map(decide),
      asked.map((rule) => rule.decision === "allow"),
    );
    const took = time(queries, decide);
    ours ??= took;
    row(`${name}, 1,000 rules`, micros(took), times(took / ours));
  }
}

async function once<T>(what: string, f: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await f();
  row(what, `${(performance.now() - start).toFixed(0)} ms`, "");
  return result;
}

async function evaluator(dir: string) {
  const { bundle } = await once("compile std", () => compile(["std"]));
  const policy = await once("first load of std", () => load(bundle));
  const [what, scripts] = corpus
    ? ["a real agent command", commands(corpus, "agent-sessions.jsonl")]
    : ["a command of the packs' tests", packScripts()];
  const checks = scripts.map(script);
  assert(checks.every((check) => !policy.check(check).error));
  const took = time(checks, policy.check);

  writeFileSync(join(dir, "std.wasm"), bundle);
  const input = checks.map((check) => JSON.stringify(check)).join("\n");
  const native = Number(webpeer(["native", join(dir, "std.wasm")], input)) / 1000;
  row(`native Go, std, ${what}`, micros(native), times(1));
  row(`wasmapprove, std, ${what}`, micros(took), times(took / native));
}

const dir = mkdtempSync(join(tmpdir(), "wasmapprove-"));
try {
  row(`Node ${process.versions.node}`, "Measured", "Ratio");
  row("---", "---", "---");
  sizes();
  await loader();
  await evaluator(dir);
} finally {
  rmSync(dir, { recursive: true });
}
