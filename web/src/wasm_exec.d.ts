/** The Go toolchain's wasm_exec.js, which scripts/build.ts wraps in a function. */
declare module "go:wasm_exec" {
  interface Go {
    importObject: WebAssembly.Imports;
    exited: boolean;
    run(instance: WebAssembly.Instance): Promise<void>;
  }

  /** Runs the file with `scope` as its global object, and returns its class. */
  export function installGo(
    scope: object,
    setTimeout: (callback: () => void, ms: number) => unknown,
    console: Pick<Console, "log" | "warn">,
  ): new () => Go;
}
