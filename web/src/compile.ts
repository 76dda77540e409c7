import { type Bytes, encode } from "./bytes.js";
import { launchCompiler } from "./programs.js";

/** A rules file, or the name of built-in packs: `"std"` or `"std:NAME"`. */
export type Source = string | { name: string; text: string | Bytes };

export interface CompileOptions {
  /** Goes into the manifest, as does `version`. */
  name?: string;
  version?: number;
  /** What `load()` and `hook(module = ...)` may read besides the sources, by relative path. */
  files?: Record<string, string | Bytes>;
  /** Also does what `wasmapprove test` does: lints, and checks the examples of built-in packs. */
  test?: boolean;
}

export interface Compiled {
  /** The bytes that `wasmapprove build` writes. */
  bundle: Uint8Array<ArrayBuffer>;
  rules: number;
  examples: number;
  /** What loads but is unlikely to be meant. It is empty without `test`. */
  findings: Problem[];
}

export interface Problem {
  file: string;
  /** Lines and columns count from 1, and columns count code points. Either is 0 if unknown. */
  line: number;
  column: number;
  message: string;
  /** What to do about it, or empty. */
  hint: string;
}

/** Sources that do not compile, or whose examples fail. */
export class CompileError extends Error {
  override readonly name = "CompileError";
  readonly problems: Problem[];

  constructor(message: string, problems: Problem[]) {
    super(message);
    this.problems = problems;
  }
}

/**
 * Compiles sources into a bundle. The first call fetches the compiler.
 *
 * A rules file is a program, and runs on the calling thread: compile what you do
 * not trust in a worker that you can terminate.
 */
export async function compile(sources: readonly Source[], options: CompileOptions = {}): Promise<Compiled> {
  const { name = "", version = 0, files = {}, test = false } = options;
  if (!Array.isArray(sources) || sources.length === 0) throw new TypeError("sources must be an array of one or more");
  if (!Number.isSafeInteger(version) || version < 0) throw new TypeError("version must be a whole number");

  const compiler = await launchCompiler();
  for (const [path, content] of Object.entries(files)) compiler("file", path, encode(content));
  for (const source of sources) {
    if (typeof source === "string") compiler("builtin", source);
    else compiler("source", String(source.name), encode(source.text));
  }
  const result = compiler<Compiled | Pick<CompileError, "message" | "problems">>(
    "compile",
    String(name),
    version,
    !!test,
  );
  if ("problems" in result) throw new CompileError(result.message, result.problems);
  return result;
}
