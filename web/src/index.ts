/**
 * The Go core of wasmapprove, compiled to WebAssembly: it gives the answers of
 * the command line, from the same code.
 *
 * @module
 */

export type { Bytes } from "./bytes.js";
export { type Compiled, CompileError, type CompileOptions, compile, type Problem, type Source } from "./compile.js";
export type * from "./diff.js";
export { diff } from "./diff.js";
export { load, type Policy } from "./policy.js";
export type * from "./replay.js";
export { replay } from "./replay.js";
export type * from "./types.js";
