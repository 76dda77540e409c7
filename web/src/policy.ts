import { type Bytes, view } from "./bytes.js";
import { Crash } from "./program.js";
import { launchEvaluator } from "./programs.js";
import type { Check, Explanation, Failure, Manifest, Result, Rule } from "./types.js";

/** A loaded bundle. It needs no closing. */
export interface Policy {
  readonly manifest: Manifest;

  /**
   * Returns what `wasmapprove check --batch` prints for one line, given as an
   * object or as its JSON. Like that command, it runs no hook.
   */
  check(check: Check | string): Result | Failure;

  /**
   * Decides as `check` does, then runs the hooks, and stops where a reviewer
   * would be asked. It throws where `check` returns an error.
   */
  explain(check: Check | string): Explanation;

  /** Lists the rules, in the order of their sources. */
  rules(): Rule[];
}

/** Loads a bundle, which may be anyone's. The first call fetches the evaluator. */
export async function load(bundle: Bytes): Promise<Policy> {
  const bytes = view(bundle).slice();
  const evaluator = await launchEvaluator((call) => call("load", bytes));
  const ask = (method: string, ...args: unknown[]) => JSON.parse(evaluator(method, ...args));
  return {
    manifest: ask("manifest"),
    check(check) {
      try {
        return ask("check", line(check));
      } catch (error) {
        if (error instanceof Crash) return { error: error.message };
        throw error;
      }
    },
    explain(check) {
      const { rules, ...explanation } = ask("explain", line(check));
      for (const part of explanation.parts) for (const match of part.matches) match.rule = rules[match.rule];
      return explanation;
    },
    rules: () => ask("rules"),
  };
}

/** Go refuses a longer line, so it need not be given all of one. */
const maxLine = 16 << 20;

function line(check: Check | string): string {
  return (typeof check === "string" ? check : JSON.stringify(check ?? null)).slice(0, maxLine + 1);
}
