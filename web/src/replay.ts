import { type Bytes, encode, view } from "./bytes.js";
import { launchCompiler } from "./programs.js";

/** One file of a journal. */
export interface JournalFile {
  /** For messages. */
  name: string;
  text: string | Bytes;
}

/** What `wasmapprove replay --json` prints. */
export interface Report {
  /** The sum of the next four. */
  entries: number;
  same: number;
  different: number;
  /** Entries whose outcome depended on a secret that was left out. */
  masked: number;
  /** Entries that differ, and depend on an earlier one that the files lack. */
  incomplete: number;
  other_policy: number;
  other_analyser: number;
  /** Lines that are no entry. `problems` has the errors of the first few. */
  torn: number;
  malformed: number;
  problems: string[];
  differences: Example[];
  newly_forbidden: number;
  newly_asked: number;
  newly_allowed: number;
  otherwise_changed: number;
  changes: Group[];
}

/** The entries that one rule changes in one way. */
export interface Group {
  change: "newly_forbidden" | "newly_asked" | "newly_allowed" | "otherwise_changed";
  /** Empty if no rule is the cause. */
  rule: string;
  count: number;
  examples: Example[];
}

export interface Example {
  file: string;
  line: number;
  time?: string;
  call_id?: string;
  /** What the agent asked for, in its own text. */
  subject: string;
  was: Effect;
  now: Effect;
  differences: { field: string; was: string; now: string }[];
}

export type Effect = "forbidden" | "asked" | "unmatched" | "allowed" | "";

/**
 * Decides a journal again under a bundle, and reports what would change. Give
 * several files in order, the oldest first. The first call fetches the compiler.
 *
 * @param options.examples How many entries to show for each group.
 */
export async function replay(
  bundle: Bytes,
  journal: string | Bytes | JournalFile[],
  { examples = 3 }: { examples?: number } = {},
): Promise<Report> {
  const files = Array.isArray(journal) ? journal : [{ name: "journal", text: journal }];
  const inputs = files.flatMap(({ name, text }) => [String(name), encode(text)]);
  const compiler = await launchCompiler();
  return JSON.parse(compiler("replay", view(bundle), Number(examples), ...inputs));
}
