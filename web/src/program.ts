import { installGo } from "go:wasm_exec";
import { read } from "#read";
import { newEngine } from "./engine.js";

/** Calls a method of a running Go program, and throws its error. */
export type Call = <T>(method: string, ...args: unknown[]) => T;

/** A call that Go could not finish. The next call goes to a new instance. */
export class Crash extends Error {}

/**
 * Returns a function that starts a program. The file is read on first use.
 * `prepare` makes the calls that every instance begins with.
 */
export function launcher(url: () => URL): (prepare?: (call: Call) => void) => Promise<Call> {
  let compiled: Promise<WebAssembly.Module> | undefined;
  return async (prepare) => {
    compiled ??= read(url()).then(WebAssembly.compile);
    const module = await compiled.catch((error) => {
      compiled = undefined; // the network may be back next time
      throw error;
    });
    const start = (process: Process, instance: WebAssembly.Instance) => {
      process.run(instance);
      prepare?.(process.call);
      return process;
    };
    const first = new Process();
    let current = start(first, await WebAssembly.instantiate(module, first.imports));
    return (method, ...args) => {
      if (current.crashed) {
        const next = new Process();
        current = start(next, new WebAssembly.Instance(module, next.imports));
      }
      return current.call(method, ...args);
    };
  };
}

/** One instance of a Go program. */
class Process {
  crashed = false;
  #memory!: WebAssembly.Memory;
  readonly #engine = newEngine(() => this.#memory.buffer);

  /** This is all that Go sees of its surroundings, and all that it can change. */
  readonly #scope: Record<string, unknown> = {
    ...{ Array, Date, Error, Object, TextDecoder, TextEncoder, Uint8Array, crypto, performance },
    engine: this.#engine.methods,
  };

  readonly #go = new (installGo(this.#scope, (callback, ms) => this.#later(callback, ms)))();
  readonly imports = { ...this.#go.importObject, engine: this.#engine.imports };

  /** Runs main, which registers the methods and never returns. */
  run(instance: WebAssembly.Instance) {
    this.#memory = instance.exports.mem as WebAssembly.Memory;
    this.#go.run(instance).catch(() => {
      this.crashed = true;
    });
  }

  readonly call: Call = <T>(method: string, ...args: unknown[]) => {
    let result: T | Error;
    try {
      result = (this.#scope[method] as (...args: unknown[]) => T | Error)(...args);
      if (this.#go.exited) throw new Error("it ran out of memory, or has a bug");
    } catch (cause) {
      this.crashed = true; // Go's stack is in no state to go on
      const tooDeep = /call stack|recursion/.test(String(cause));
      throw new Crash(tooDeep ? "the input nests too deep for this platform's stack" : `crashed: ${cause}`, { cause });
    }
    if (result instanceof Error) throw result;
    return result;
  };

  /** A timer of Go's collector must not keep Node from exiting. */
  #later(callback: () => void, ms: number): unknown {
    const timer = setTimeout(() => this.crashed || callback(), ms) as unknown as { unref?(): void };
    timer.unref?.();
    return timer;
  }
}
