import { type Bytes, view } from "./bytes.js";
import { launchCompiler } from "./programs.js";
import type { Decision, Rule } from "./types.js";

/** What `wasmapprove diff --json` prints. It is empty only if the policies decide alike. */
export interface Diff {
  /** These two are proven: each change has a witness. */
  looser: Change[];
  stricter: Change[];
  /** These can move decisions that way, or not at all. */
  maybe_looser: Change[];
  maybe_stricter: Change[];
}

/** A rule that only one of the policies has. */
export interface Change {
  rule: Rule;
  /** Or else it is removed. */
  added: boolean;
  /** The digest of a hook's module. */
  module?: string;
  witnesses?: Witness[];
  /** The search stopped short of all witnesses. */
  more?: boolean;
  /** Why there is no witness. */
  note?: string;
}

/** A command or a host, and what the two policies say of it. */
export interface Witness {
  command?: string[];
  host?: string;
  old: Decision | "allow without sandbox";
  new: Decision | "allow without sandbox";
  /** Only `execpolicy check` sees a difference. */
  strict?: boolean;
}

/** Compares what two bundles decide. The first call fetches the compiler. */
export async function diff(before: Bytes, after: Bytes): Promise<Diff> {
  const compiler = await launchCompiler();
  return JSON.parse(compiler("diff", view(before), view(after)));
}
