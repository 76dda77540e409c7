import { installGo } from "go:wasm_exec";
import { read } from "#read";
import { newEngine } from "./engine.js";

/** Calls a method of a running Go program, and throws its error. */
export type Call = <T>(method: string, ...args: unknown[]) => T;

/** A call that Go could not finish. The next call goes to a new instance. */
export class Crash extends Error {}

/** Memory never shrinks, and is slow to grow once it is large. So an instance that has grown by this much is let go. */
const maxGrowth = 128 << 20;

/**
 * Returns a function that starts a program. The file is read on first use.
 * `prepare` is for a program that keeps nothing but what it is told there, so that
 * any call may go to a new instance.
 */
export function launcher(url: () => URL): (prepare?: (call: Call) => void) => Promise<Call> {
  let compiled: Promise<WebAssembly.Module> | undefined;
  return async (prepare) => {
    compiled ??= read(url()).then(WebAssembly.compile);
    const module = await compiled.catch((error) => {
      compiled = undefined; // the network may be back next time
      throw error;
    });
    let maxSize = Number.POSITIVE_INFINITY;
    const start = (process: Process, instance: WebAssembly.Instance) => {
      process.run(instance);
      prepare?.(process.call);
      if (prepare) maxSize = process.size + maxGrowth;
      return process;
    };
    const first = new Process();
    let current = start(first, await WebAssembly.instantiate(module, first.imports));
    return (method, ...args) => {
      if (current.crashed || current.size > maxSize) {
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

  /** Go prints only as it dies, and first the cause. */
  #lastWords = "";
  readonly #console = { log: (text: string) => (this.#lastWords ||= text), warn() {} };

  readonly #go = new (installGo(this.#scope, (callback, ms) => this.#later(callback, ms), this.#console))();
  readonly imports = { ...this.#go.importObject, engine: this.#engine.imports };

  /** The bytes of its memory. */
  get size(): number {
    return this.#memory.buffer.byteLength;
  }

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
      if (this.#go.exited) throw new Error(this.#lastWords);
    } catch (cause) {
      this.crashed = true; // Go's stack is in no state to go on
      throw new Crash(describe(String(cause)), { cause });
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

function describe(crash: string): string {
  if (/call stack|recursion/.test(crash)) return "the input nests too deep for this platform's stack";
  if (/out of memory/.test(crash)) return "the input needs more than the limit of 1 GiB of memory";
  return `crashed: ${crash}`;
}
