import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../test/cases.js";

/** Returns the microseconds that f takes for an input, in the fastest pass of two seconds. */
export function time<T>(inputs: T[], f: (input: T) => unknown): number {
  let best = Number.POSITIVE_INFINITY;
  for (const end = performance.now() + 2000; performance.now() < end; ) {
    const start = performance.now();
    for (const input of inputs) f(input);
    best = Math.min(best, performance.now() - start);
  }
  return (1000 * best) / inputs.length;
}

/** Runs bench/webpeer, and returns its output. */
export function webpeer(args: string[], input: string): Buffer {
  return execFileSync("go", ["run", "./webpeer", ...args], { cwd: join(root, "bench"), input });
}
