// All that may take long. The page starts one of these for each kind of job.

import { type Check, CompileError, compile, diff, type JournalFile, load, type Policy, replay } from "wasmapprove";

let last: { bundle: Uint8Array; policy: Policy } | undefined;

const jobs = {
  async compile(name: string, text: string) {
    try {
      return await compile([{ name, text }], { test: true });
    } catch (error) {
      if (error instanceof CompileError) return { problems: error.problems };
      throw error;
    }
  },

  async explain(bundle: Uint8Array, check: Check) {
    if (last?.bundle.length !== bundle.length || last.bundle.some((byte, i) => byte !== bundle[i])) {
      last = { bundle, policy: await load(bundle) };
    }
    return last.policy.explain(check);
  },

  async compare(bundle: Uint8Array, file: File) {
    return diff(await file.arrayBuffer(), bundle);
  },

  async replay(bundle: Uint8Array, files: File[]) {
    const read = async (file: File): Promise<JournalFile> => ({ name: file.name, text: await file.arrayBuffer() });
    return replay(bundle, await Promise.all(files.map(read)));
  },
};

export type Jobs = typeof jobs;

self.onmessage = async ({ data }: MessageEvent<{ job: keyof Jobs; args: unknown[] }>) => {
  try {
    postMessage({ result: await (jobs[data.job] as (...args: unknown[]) => unknown)(...data.args) });
  } catch (error) {
    last = undefined;
    postMessage({ error });
  }
};
