// The platform's WebAssembly, as internal/host/engine.go uses it.

/** How a metered module links to its host. */
interface Linkage {
  host: string;
  memory: string;
  entries: string[];
  /** Serves an import, given both halves of each argument. Null ends the call. */
  serve(index: number, ...halves: number[]): number | null;
}

interface Guest {
  memory: WebAssembly.Memory;
  entries: ((a: bigint, b: bigint) => bigint)[];
}

/** Runs the modules of one Go program, whose memory is `own()`. */
export function newEngine(own: () => ArrayBuffer) {
  const guests = new Map<number, Guest>();
  const guest = (handle: number) => guests.get(handle) as Guest;
  const guestBytes = (handle: number, at: number, length: number) =>
    new Uint8Array(guest(handle).memory.buffer, at, length);
  // An i32 arrives signed, and Go's memory may be larger than 2 GiB.
  const ownBytes = (at: number, length: number) => new Uint8Array(own(), at >>> 0, length);
  let handles = 0;
  let trap = "";

  /** Called through syscall/js. A string is a failure. */
  const methods = {
    compile: (binary: Uint8Array<ArrayBuffer>) => attempt(() => new WebAssembly.Module(binary)),
    instantiate: (module: WebAssembly.Module, linkage: Linkage) =>
      attempt(() => {
        guests.set(++handles, instantiate(module, linkage));
        return handles;
      }),
    trap: () => trap,
    close: (handle: number) => guests.delete(handle),
  };

  /** Imported directly. */
  const imports = {
    call(handle: number, entry: number, a: bigint, b: bigint, returned: number) {
      const result = attempt(() => (guest(handle).entries[entry] as Guest["entries"][0])(a, b));
      const out = new BigInt64Array(own(), returned >>> 0, 2);
      if (typeof result === "string") [trap, out[1]] = [result, 1n];
      else [out[0], out[1]] = [result, 0n];
    },
    size: (handle: number) => guest(handle).memory.buffer.byteLength,
    read(handle: number, offset: number, to: number, length: number) {
      ownBytes(to, length).set(guestBytes(handle, offset, length));
    },
    write(handle: number, offset: number, from: number, length: number) {
      guestBytes(handle, offset, length).set(ownBytes(from, length));
    },
  };

  return { methods, imports };
}

/** An exception must not unwind through Go, so it becomes its message. */
function attempt<T>(f: () => T): T | string {
  try {
    return f();
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

function instantiate(module: WebAssembly.Module, { host, memory, entries, serve }: Linkage): Guest {
  const functions = WebAssembly.Module.imports(module).map((_, index) => (...args: (number | bigint)[]) => {
    const result = serve(index, ...args.flatMap(halves));
    if (result === null) throw new Error("stopped by the host");
    return result;
  });
  const { exports } = new WebAssembly.Instance(module, { [host]: Object.fromEntries(functions.entries()) });
  return {
    memory: exports[memory] as WebAssembly.Memory,
    entries: entries.map((name) => exports[name]) as Guest["entries"],
  };
}

function halves(n: number | bigint): number[] {
  return typeof n === "number" ? [n >>> 0, 0] : [Number(n & 0xffffffffn), Number((n >> 32n) & 0xffffffffn)];
}
