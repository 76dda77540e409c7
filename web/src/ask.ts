// The calling convention of a rule module, for the small loader. JSON.stringify and
// JSON.parse would take four times as long as the module does, so the usual query is
// written directly and each distinct answer is parsed once. The module always runs.

import type { Bundle, Evaluation } from "./bundle.js";

export interface Exports {
  memory: WebAssembly.Memory;
  alloc(length: number): number;
  evaluate(at: number, length: number): bigint;
  wasmapprove_abi_1?(): void;
}

// The bundler writes these in place only while they come first, and are plain numbers.
const maxParsed = 4096;
const maxParsedBytes = 1024;
const sameStart = 54; // the length of {"matchedRules":[{"prefixRuleMatch":{"matchedPrefix":[
const quote = 34;
const comma = 44;
const openArray = 91;
const backslash = 92;
const closeArray = 93;
const closeObject = 125;

const encoder = new TextEncoder();

export function connect({ memory, alloc, evaluate }: Exports): Bundle["check"] {
  const parsed = new Map<number, [text: DataView, value: Evaluation]>();

  const opening = new DataView(encoder.encode('{"argv":').buffer).getFloat64(0, true); // eight bytes, for one store
  const place = new BigInt64Array(1);
  const halves = new Uint32Array(place.buffer);
  let bytes = new Uint8Array();
  let data: DataView;

  /** Memory that has grown leaves its old views empty. */
  function refresh() {
    if (bytes.length) return;
    bytes = new Uint8Array(memory.buffer);
    data = new DataView(memory.buffer);
  }

  /** Asks about words of printable ASCII that need no escape, and returns nothing for others. */
  function askPlainly(argv: readonly string[]): bigint | undefined {
    let length = '{"argv":[}'.length; // the last word's comma becomes the "]"
    for (const word of argv) {
      if (typeof word !== "string") return;
      length += word.length + 3;
    }
    const start = alloc(length);
    refresh();
    const out = bytes;
    data.setFloat64(start, opening, true);
    let at = start + 8;
    out[at++] = openArray;
    for (const word of argv) {
      out[at++] = quote;
      for (let i = 0; i < word.length; i++) {
        const c = word.charCodeAt(i);
        if (c < 32 || c > 126 || c === quote || c === backslash) return;
        out[at++] = c;
      }
      out[at++] = quote;
      out[at++] = comma;
    }
    out[at - 1] = closeArray;
    out[at] = closeObject;
    return evaluate(start, length);
  }

  function ask(query: object): bigint {
    const input = encoder.encode(JSON.stringify(query));
    const at = alloc(input.length);
    refresh();
    bytes.set(input, at);
    return evaluate(at, input.length);
  }

  function parse(at: number, length: number): Evaluation {
    const answer = JSON.parse(new TextDecoder().decode(bytes.subarray(at, at + length)));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  /** A hash finds an earlier answer, and the bytes decide whether it is the same. */
  function recall(at: number, length: number): Evaluation {
    const key = hash(data, at, length);
    let known = parsed.get(key);
    if (!known || !equal(known[0], data, at, length)) {
      if (parsed.size === maxParsed) parsed.clear();
      known = [new DataView(data.buffer.slice(at, at + length)), parse(at, length)];
      parsed.set(key, known);
    }
    return copy(known[1]);
  }

  return (argv, program) => {
    place[0] = (program === undefined && askPlainly(argv)) || ask({ argv, program });
    refresh();
    const length = halves[0] as number;
    const at = halves[1] as number;
    return length > maxParsedBytes ? parse(at, length) : recall(at, length);
  };
}

/** Takes eight bytes at a time, since each step waits for the one before. */
function hash(data: DataView, at: number, length: number): number {
  let sum = length;
  for (let i = at + length - 8; i > at + sameStart - 8; i -= 8) {
    const pair = Math.imul(data.getInt32(i, true), 31) + data.getInt32(i + 4, true);
    sum = (Math.imul(sum, 961) + pair) | 0;
  }
  return sum >> 1; // a small integer on every platform
}

/**
 * Compares eight bytes at a time from the end, and then the first eight. No answer is shorter.
 * Floats are equal only if their bits are, but for the two zeros, and JSON has no zero byte.
 */
function equal(text: DataView, data: DataView, at: number, length: number): boolean {
  if (text.byteLength !== length) return false;
  for (let i = length - 8; i > 0; i -= 8) {
    if (text.getFloat64(i, true) !== data.getFloat64(at + i, true)) return false;
  }
  return text.getFloat64(0, true) === data.getFloat64(at, true);
}

/** The caller may keep an answer, and change it. */
function copy(answer: Evaluation): Evaluation {
  const matchedRules = answer.matchedRules.map(({ prefixRuleMatch: match }) => ({
    prefixRuleMatch: { ...match, matchedPrefix: match.matchedPrefix.slice() },
  }));
  return answer.decision ? { matchedRules, decision: answer.decision } : { matchedRules };
}
