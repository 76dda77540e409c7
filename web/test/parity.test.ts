// Chromium gives the command line's answers, and builds its bytes.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { describe, it } from "node:test";
import type { Action, ApprovalPolicy, Check, ExecCommand, Sandbox, Source } from "wasmapprove";
import { cases, commands, corpus, packScripts, place, script } from "./cases.js";
import { batch, build, cli, dir, write } from "./cli.js";
import { usePage } from "./page.js";

describe("in Chromium, as on the command line", () => {
  const inPage = usePage();
  const names = (sources: Source[]) =>
    sources.map((s) => (typeof s === "string" ? s : write(s.name, s.text as string)));

  /** Builds sources on both sides, and decides checks on both. */
  async function compare(sources: Source[], checks: (Check | string)[]) {
    const bundle = build(...names(sources)).toString("base64");
    const got = await inPage({ sources, checks: JSON.stringify(checks) }, async (w, { sources, checks }) => {
      const { bundle } = await w.compile(sources);
      return {
        bundle: w.base64(bundle),
        results: JSON.stringify(JSON.parse(checks).map((await w.load(bundle)).check)),
      };
    });
    assert(got.bundle === bundle, "the bundles differ");
    const results = JSON.parse(got.results);
    for (const [i, want] of batch(checks).entries()) assert.deepEqual([checks[i], results[i]], [checks[i], want]);
  }

  async function compareByRules<T extends { rules: string }>(all: T[], check: (c: T) => Check) {
    for (const text of new Set(all.map((c) => c.rules))) {
      const sources = text.startsWith("std") ? [text] : [{ name: "case.rules", text }];
      await compare(sources, all.filter((c) => c.rules === text).map(check));
    }
  }

  it("execpolicy-check.jsonl, on the small loader", async () => {
    type Case = { name: string; rules: string[]; args: string[]; command: string[] };
    for (const { name, rules, args, command } of cases<Case>("execpolicy-check")) {
      const sources = rules.map((text, i) => ({ name: `${i}.rules`, text }));
      const flags = names(sources).flatMap((file) => ["--rules", file]);
      const want = cli(["execpolicy", "check", ...args, ...flags, "--", ...command]);
      const path = posix.resolve(dir, (command[0] ?? "").replace(/^~(?=\/|$)/, "home"));
      const program = args.includes("--resolve-host-executables") ? path : undefined;
      const got = await inPage({ sources, command, program }, async (w, { sources, command, program }) => {
        try {
          const { bundle } = await w.compile(sources);
          return { bundle: w.base64(bundle), answer: (await w.small.load(bundle)).check(command, program) };
        } catch (error) {
          return { error: (error as Error).message };
        }
      });
      if (want.status === 0) {
        assert.equal(`${JSON.stringify(got.answer, null, args.includes("--pretty") ? 2 : 0)}\n`, want.stdout, name);
        assert(got.bundle === build(...names(sources)).toString("base64"), `${name}: the bundles differ`);
      } else {
        assert(got.error, `${name}: no error`);
        if (want.status === 1) assert(want.stderr.includes(got.error.split("\n")[0] ?? ""), `${name}: ${got.error}`);
      }
    }
  });

  it("exec-requirement.jsonl", async () => {
    type Case = ExecCommand & { rules: string; argv: string[]; cwd: string } & Setting;
    type Setting = { approval_policy: ApprovalPolicy; sandbox: Sandbox };
    await compareByRules(cases<Case>("exec-requirement"), (c) => {
      const { cwd, sandbox_permissions, additional_permissions, prefix_rule, justification } = c;
      const rest = { cwd, sandbox_permissions, additional_permissions, prefix_rule, justification };
      return {
        action: { kind: "exec_command", command: c.argv, ...rest },
        context: { ...place, approval_policy: c.approval_policy, sandbox: c.sandbox },
      };
    });
  });

  it("reported-scripts.jsonl", async () => {
    await compareByRules(cases<{ rules: string; script: string }>("reported-scripts"), (c) => script(c.script));
  });

  it("the scripts that test the built-in packs", () => compare(["std", "std:dev"], packScripts().map(script)));

  it("every kind of action, and bad lines", async () => {
    const actions: Action[] = [
      { kind: "execve", program: "/usr/bin/git", argv: ["git", "push", "-f"] },
      { kind: "apply_patch", files: ["/home/user/.bashrc", "é/😀.txt"] },
      { kind: "read_file", files: ["/home/user/.ssh/id_rsa"] },
      { kind: "mcp_tool_call", server: "db", tool: "query", arguments: { sql: "DROP TABLE t" } },
      { kind: "network_access", host: "example.com", port: 443 },
      { kind: "request_permissions", permissions: { network: { enabled: true } } },
    ];
    const text = 'rule(id = "drop", when = field("arguments.sql", regex = "DROP"), decision = "forbidden")';
    const deep = [`${"$(".repeat(99)}ls${")".repeat(99)}`, `${"{ ".repeat(200)}ls${"; }".repeat(200)}`];
    await compare(
      ["std", { name: "db.rules", text }],
      [
        ...actions.map((action) => ({ action: { ...action, cwd: "/repo" }, context: place })),
        ...["", "\ud800", "x".repeat(2 << 20), "ls | ".repeat(5000), ...deep].map(script),
        ...["{", "[]", "null", '{"action":{"kind":"fly"}}', '{"action":{"kind":"exec_command","command":[]},"x":1}'],
      ],
    );
  });

  if (!corpus) return;
  const data = corpus;

  for (const file of readdirSync(join(data, "commands"))) {
    it(`public commands: ${file}`, () => compare(["std"], commands(data, file).map(script)));
  }

  it("public rules files", async () => {
    const checks = commands(data, "agent-sessions.jsonl").map(script);
    for (const name of readdirSync(join(data, "rules")).filter((file) => file.endsWith(".rules"))) {
      await compare([{ name, text: readFileSync(join(data, "rules", name), "utf8") }], checks);
    }
  });
});
