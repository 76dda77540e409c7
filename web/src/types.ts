// The JSON of the command line. In all input, null is the same as absent.

type Optional<T> = { [K in keyof T]?: T[K] | null };

/** One line of `wasmapprove check --batch`. */
export interface Check {
  action: Action;
  context?: Context | null;
}

/** One thing that an agent wants to do. The default `cwd` is the context's workspace, or else `"/workspace"`. */
export type Action = Optional<{ id: string; cwd: string; environment_id: string }> &
  (ExecCommand | Execve | ApplyPatch | ReadFile | McpToolCall | NetworkAccess | RequestPermissions);

export type ExecCommand = { kind: "exec_command"; command: readonly string[] } & Optional<{
  sandbox_permissions: "use_default" | "require_escalated" | "with_additional_permissions";
  additional_permissions: Permissions;
  prefix_rule: readonly string[];
  justification: string;
  tty: boolean;
}>;

export type Execve = { kind: "execve"; program: string; argv: readonly string[] } & Optional<{
  approval_id: string;
  additional_permissions: Permissions;
}>;

/** It needs `patch` or `files`. */
export type ApplyPatch = { kind: "apply_patch" } & Optional<{
  patch: string;
  files: readonly string[];
  permissions_preapproved: boolean;
}>;

export type ReadFile = { kind: "read_file"; files: readonly string[] };

export type McpToolCall = { kind: "mcp_tool_call"; server: string; tool: string } & Optional<{
  arguments: unknown;
  annotations: Record<string, unknown>;
  approval_policy: ApprovalPolicy;
  reviewer: Reviewer;
}>;

export type NetworkAccess = { kind: "network_access"; host: string } & Optional<{ protocol: string; port: number }>;

export type RequestPermissions = { kind: "request_permissions"; permissions: Permissions; reason?: string | null };

export type Permissions = Optional<{
  network: { enabled: boolean };
  file_system: Optional<{ read: readonly string[]; write: readonly string[] }>;
}>;

/** What a decision depends on besides the action. Paths are absolute. */
export type Context = Optional<{
  /** The default is `"on-request"`. */
  approval_policy: ApprovalPolicy;
  /** The default is `"workspace-write"`. */
  sandbox: Sandbox;
  /** The default is the action's `cwd`. */
  workspace: string;
  /** What `~` means in rules and in scripts. The default is `"/home/user"`. */
  home: string;
  approvals_reviewer: Reviewer;
  strict_auto_review: boolean;
  permissions: Permissions;
  keep_sandbox: boolean;
  skill_roots: readonly string[];
  mcp_approval_modes: Record<string, "auto" | "writes" | "prompt" | "approve">;
}>;

export type ApprovalPolicy = "on-request" | "untrusted" | "never" | { granular: Switches };

export interface Switches {
  sandbox_approval: boolean;
  rules: boolean;
  mcp_elicitations: boolean;
  skill_approval?: boolean;
  request_permissions?: boolean;
}

export type Sandbox = "workspace-write" | "read-only" | "danger-full-access" | "external";
export type Reviewer = "user" | "auto_review";
export type Decision = "allow" | "prompt" | "forbidden" | "unmatched";

export interface Result {
  /** What the rules alone say. */
  decision: Decision;
  matches: Match[];
  /** What follows, given the mode and the sandbox. */
  requirement: Requirement;
  error?: undefined;
}

/** The answer to a check that could not be decided. Treat it as a refusal. */
export interface Failure {
  error: string;
}

export interface Match {
  /** The rule's id, or else its source. */
  rule: string;
  decision: Decision;
  command: string[];
  /** `file:line` */
  source: string;
  justification: string | null;
}

export type Requirement =
  | { type: "skip"; bypass_sandbox: boolean }
  | { type: "needs_approval"; reason: string | null; proposed_execpolicy_amendment: string[] | null }
  | { type: "forbidden"; reason: string };

export interface Manifest {
  name: string;
  version: number;
  rules: number;
  /** The SHA-256 that identifies the bundle, in hexadecimal. */
  digest: string;
}

/** A rule, as its bundle describes it. */
export interface Rule {
  kind: "prefix_rule" | "network_rule" | "host_executable" | "rule" | "exempt" | "hook";
  id?: string;
  decision?: Decision;
  justification?: string;
  bypass_sandbox?: boolean;
  event?: "permission_request" | "pre_tool_use";
  /** The alternatives at each position of a prefix. */
  pattern?: string[][];
  /** The condition, as source text. */
  when?: string;
  file: string;
  line: number;
}

export interface Explanation {
  /** What `check` returns. */
  result: Result;
  /** Each command of a script or file of a patch, after the part that runs it. */
  parts: Part[];
  /** The hooks whose conditions hold. */
  hooks: Rule[];
  outcome: Outcome;
}

export interface Part {
  text: string;
  /** The index of the command that runs this one, or -1. */
  parent: number;
  /** Where the part is in the last word of `command`, as arguments of `slice`. */
  span?: [from: number, to: number];
  /** For the part and all that it runs. */
  decision: Decision;
  /** It only runs other commands, as `bash -c` does. */
  transparent: boolean;
  /** Why no allow applies. */
  note?: string;
  matches: PartMatch[];
}

export interface PartMatch {
  rule: Rule;
  decision: Decision;
  /** It asks because an unknown word stands where the rule is decided. */
  doubtful: boolean;
  /** An exemption lifts it. */
  exempted: boolean;
}

export interface Outcome {
  status: "approved" | "forbidden" | "denied" | "unanswered";
  /** Who decided or, if it is unanswered, who would be asked. */
  by: "policy" | "hook" | "guardian" | "user";
  /** The name of the hook that decided. */
  hook?: string;
  /** What the agent is told of a refusal. */
  message?: string;
}
