import type { Jobs } from "./worker.js";

/** How long a job that is no longer wanted may keep its worker, which is slow to replace. */
const graceMs = 1500;

type Result<J extends keyof Jobs> = Awaited<ReturnType<Jobs[J]>>;

interface Call<J extends keyof Jobs> {
  args: Parameters<Jobs[J]>;
  resolve(result: Result<J> | Error | undefined): void;
}

/** Runs one kind of job in a worker. Only the latest call counts. */
export class Runner<J extends keyof Jobs> {
  readonly #job: J;
  #worker?: Worker;
  #busy = false;
  #running?: Call<J>; // unless it is no longer wanted
  #waiting?: Call<J>;
  #grace?: ReturnType<typeof setTimeout>;

  constructor(job: J) {
    this.#job = job;
  }

  /** Resolves to the job's result or error, or to undefined if it is cancelled or a later call takes its place. */
  run(...args: Parameters<Jobs[J]>): Promise<Result<J> | Error | undefined> {
    this.cancel();
    return new Promise((resolve) => {
      this.#waiting = { args, resolve };
      if (!this.#busy) this.#next();
    });
  }

  cancel() {
    this.#running?.resolve(undefined);
    this.#waiting?.resolve(undefined);
    this.#running = this.#waiting = undefined;
    if (this.#busy) this.#grace ??= setTimeout(() => this.#replace(undefined), graceMs);
  }

  #next() {
    [this.#running, this.#waiting] = [this.#waiting, undefined];
    this.#busy = this.#running !== undefined;
    if (!this.#running) return;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ job: this.#job, args: this.#running.args });
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => this.#finish(data.error ?? data.result);
    worker.onerror = (event) => this.#replace(new Error(event.message ?? "the worker did not load"));
    return worker;
  }

  #replace(error: Error | undefined) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish(error);
  }

  #finish(result: Result<J> | Error | undefined) {
    clearTimeout(this.#grace);
    this.#grace = undefined;
    this.#running?.resolve(result);
    this.#next();
  }
}
