// The real command line, with a home and a directory of its own.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Check } from "wasmapprove";
import { lines, root } from "./cases.js";

export const dir = mkdtempSync(join(tmpdir(), "wasmapprove-"));
process.on("exit", () => rmSync(dir, { recursive: true }));

const program = join(dir, "wasmapprove");
execFileSync("go", ["build", "-o", program, "./cmd/wasmapprove"], { cwd: root, stdio: "inherit" });

export function cli(args: string[], input = "", home = join(dir, "home")) {
  return spawnSync(program, args, { cwd: dir, env: { HOME: home }, input, encoding: "utf8", maxBuffer: 1 << 30 });
}

/** Writes a file where the command line runs, and returns its name. */
export function write(name: string, content: string | Uint8Array): string {
  writeFileSync(join(dir, name), content);
  return name;
}

/** Builds policy.wasm, and returns its bytes. */
export function build(...args: string[]): Buffer {
  const { status, stderr } = cli(["build", "-o", "policy.wasm", ...args]);
  assert.equal(status, 0, stderr);
  return readFileSync(join(dir, "policy.wasm"));
}

/** Returns what `check --batch` prints under policy.wasm. */
export function batch(checks: (Check | string)[]): unknown[] {
  const input = checks.map((check) => (typeof check === "string" ? check : JSON.stringify(check))).join("\n");
  const { stdout, stderr } = cli(["check", "--bundle", "policy.wasm", "--batch"], input);
  assert.equal(lines(stdout).length, checks.length, stderr);
  return lines(stdout).map((line) => JSON.parse(line));
}

/** Has the hook decide payloads under policy.wasm, and returns its replies and the path of its journal. */
export function hook(calls: { agent: string; payload: unknown }[]): { replies: string[]; journal: string } {
  const home = mkdtempSync(join(dir, "home-"));
  const replies = calls.map(({ agent, payload }) => {
    const { stdout, stderr } = cli(["hook", agent, "--bundle", "policy.wasm"], JSON.stringify(payload), home);
    return stdout + stderr;
  });
  return { replies, journal: join(home, ".local/state/wasmapprove/journal.jsonl") };
}

/** Returns a call of one of Claude Code's tools. */
export function claude(tool_name: string, tool_input: object) {
  const payload = { session_id: "s", cwd: "/repo", hook_event_name: "PreToolUse", tool_name, tool_input };
  return { agent: "claude", payload };
}
