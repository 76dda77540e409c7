import { launcher } from "./program.js";

// Each is fetched when it is first launched. Bundlers know this form of URL, and copy the file.

export const launchEvaluator = launcher(() => new URL("./evaluator.wasm", import.meta.url));
export const launchCompiler = launcher(() => new URL("./compiler.wasm", import.meta.url));
