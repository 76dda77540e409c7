import type { ApprovalPolicy, Check, ExecCommand, Reviewer, Sandbox } from "wasmapprove";
import { byId } from "./dom.js";
import type { State } from "./link.js";

export const form = byId<HTMLFormElement>("settings");
const selects = [...form.querySelectorAll("select")];

export function readSettings(): State {
  return Object.fromEntries(selects.map(({ name, value }) => [name, value]));
}

/** What state lacks, or has wrong, goes back to its default. */
export function writeSettings(state: State) {
  for (const select of selects) {
    select.value = state[select.name] ?? "";
    select.selectedIndex = Math.max(0, select.selectedIndex);
  }
}

/** Returns the question of whether an agent may run a script. */
export function checkOf(script: string): Check {
  const { mode = "", sandbox, permissions, reviewer } = readSettings();
  return {
    action: {
      kind: "exec_command",
      command: ["bash", "-lc", script],
      cwd: "/repo",
      sandbox_permissions: permissions as ExecCommand["sandbox_permissions"],
    },
    context: {
      approval_policy: policyOf(mode),
      sandbox: sandbox as Sandbox,
      approvals_reviewer: reviewer as Reviewer,
      home: "/home/user",
    },
  };
}

function policyOf(mode: string): ApprovalPolicy {
  const [, on] = mode.split(":");
  if (!on) return mode as ApprovalPolicy;
  return { granular: { rules: false, sandbox_approval: false, mcp_elicitations: false, [on]: true } };
}
