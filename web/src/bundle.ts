/**
 * Runs a bundle of Codex-style rules on the platform's WebAssembly, with no Go
 * runtime. The module is not metered, so load only a bundle that you trust.
 *
 * @module
 */

import { connect, type Exports } from "./ask.js";
import { type Bytes, view } from "./bytes.js";

export type Decision = "allow" | "prompt" | "forbidden";

export interface PrefixRuleMatch {
  matchedPrefix: string[];
  decision: Decision;
  resolvedProgram?: string;
  justification?: string;
}

/** What `wasmapprove execpolicy check` prints. */
export interface Evaluation {
  matchedRules: { prefixRuleMatch: PrefixRuleMatch }[];
  /** The strictest of the matches. It is absent if there is none. */
  decision?: Decision;
}

export interface Bundle {
  /**
   * Matches the words of one command as they are: a script is not read.
   *
   * @param program `argv[0]` as a clean absolute path, to let a rule for its base
   * name match it, as `--resolve-host-executables` does.
   */
  check(argv: readonly string[], program?: string): Evaluation;
}

/** Loads a bundle. It rejects one that is damaged, or that needs the full evaluator. */
export async function load(bundle: Bytes): Promise<Bundle> {
  const bytes = view(bundle).slice(); // what is verified is what runs
  await verify(bytes);
  const exports = (await WebAssembly.instantiate(bytes)).instance.exports as unknown as Exports;
  if (!exports.wasmapprove_abi_1) {
    const version = Object.keys(exports).find((name) => name.startsWith("wasmapprove_abi_"));
    throw new Error(`the bundle is written for ${version}, and this loader knows only wasmapprove_abi_1`);
  }
  const ask = connect(exports);
  try {
    ask([""]);
  } catch (error) {
    throw new Error(`${(error as Error).message}: load it with "wasmapprove", not "wasmapprove/bundle"`);
  }
  return {
    check(argv, program) {
      if (!Array.isArray(argv) || !argv.length) throw new TypeError("argv must be an array of one or more strings");
      return ask(argv, program);
    },
  };
}

/** Checks the bytes before the digest's section against it. */
async function verify(bytes: Uint8Array<ArrayBuffer>) {
  const header = "\0\x33\x12wasmapprove.digest"; // a custom section: its size, then its name
  const text = (at: number, length: number) => String.fromCharCode(...bytes.subarray(at, at + length));
  if (text(0, 4) !== "\0asm") throw new Error("not a wasmapprove bundle");

  let at = 8;
  while (text(at, header.length) !== header) {
    if (++at >= bytes.length) throw new Error("not a wasmapprove bundle, or a damaged one: it has no digest");
    let size = 0;
    for (let scale = 1, byte = 128; byte > 127; scale *= 128) {
      byte = bytes[at++] ?? 0;
      size += (byte & 127) * scale;
    }
    at += size || 0;
  }
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes.subarray(0, at)));
  if (digest.some((byte, i) => byte !== bytes[at + header.length + i])) {
    throw new Error("damaged bundle: its content does not match its digest");
  }
}
