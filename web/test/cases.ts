// The shared cases, and the public command sets in $WASMAPPROVE_CORPUS.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Check } from "wasmapprove";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const corpus = process.env.WASMAPPROVE_CORPUS;

export const lines = (text: string) => text.split("\n").filter((line) => line !== "");
const readLines = (...path: string[]) => lines(readFileSync(join(...path), "utf8"));

export function cases<T>(name: string): T[] {
  return readLines(root, "testdata/cases", `${name}.jsonl`).map((line) => JSON.parse(line));
}

/** Returns the commands of one file of the corpus. */
export function commands(dir: string, file: string): string[] {
  const all = readLines(dir, "commands", file);
  return file.endsWith(".jsonl") ? all.map((line) => JSON.parse(line).command) : all;
}

/** Returns the scripts in the tables that the built-in packs are tested with. */
export function packScripts(): string[] {
  const dir = join(root, "rules/std/testdata");
  return readdirSync(dir)
    .flatMap((file) => readLines(dir, file))
    .filter((line) => !/^[#[]/.test(line));
}

/** Returns the block of a page that has the given text. cmd/wasmapprove/docs_test.go looks for these calls. */
export function docBlock(page: string, text: string): string {
  const blocks = [...readFileSync(join(root, page), "utf8").matchAll(/^```\w*\n(.*?)^```$/gms)];
  const block = blocks.find(([, code]) => code?.includes(text))?.[1];
  if (!block) throw new Error(`${page} has no block with ${text}`);
  return block;
}

export const place = { workspace: "/repo", home: "/home/user" };

export function script(text: string): Check {
  return { action: { kind: "exec_command", command: ["bash", "-lc", text], cwd: "/repo" }, context: place };
}
