import { load } from "wasmapprove";
import { load as loadSmall } from "wasmapprove/bundle";

export const rules = 'prefix_rule(["git", "push"], "forbidden")';

/** Asks both entry points. */
export async function decide(bundle: ArrayBuffer | Uint8Array): Promise<string> {
  const result = (await load(bundle)).check({
    action: { kind: "exec_command", command: ["sh", "-c", "ls; git push"] },
  });
  if (result.error !== undefined) return result.error;
  return `${(await loadSmall(bundle)).check(["git", "push"]).decision} ${result.requirement.type}`;
}
