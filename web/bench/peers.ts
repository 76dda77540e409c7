// One policy of three-word prefix rules, for each engine in its fastest form.

import assert from "node:assert/strict";
import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { compile } from "wasmapprove";
import { load } from "wasmapprove/bundle";
import { webpeer } from "./measure.js";

export interface Rule {
  words: [string, string, string];
  decision: string;
  justification: string;
}

/** Returns whether a command is allowed. */
type Decide = (argv: string[]) => boolean;

/** Returns distinct rules, twenty for each program. */
export function makeRules(length: number): Rule[] {
  const nouns = ["cluster", "volume", "secret", "release", "user"];
  const verbs = ["list", "create", "update", "delete"];
  const decisions = ["allow", "prompt", "prompt", "forbidden"];
  const cycle = (list: string[], i: number) => list[Math.floor(i) % list.length] as string;
  return Array.from({ length }, (_, i) => ({
    words: [`tool${Math.floor(i / 20)}`, cycle(nouns, i / 4), cycle(verbs, i)],
    decision: cycle(decisions, i),
    justification: `See item ${i} of the team's handbook.`,
  }));
}

export async function wasmapprove(rules: Rule[]): Promise<Decide> {
  const text = rules
    .map((r) => `prefix_rule(${JSON.stringify(r.words)}, "${r.decision}", justification = "${r.justification}")`)
    .join("\n");
  const bundle = await load((await compile([{ name: "bench.rules", text }])).bundle);
  return (argv) => bundle.check(argv).decision === "allow";
}

/** Each rule is a Rego rule. */
export async function opaRules(rules: Rule[]): Promise<Decide> {
  const source = rules.map(({ words, ...answer }) => {
    const body = words.map((word, i) => `input.argv[${i}] == "${word}"`).join("; ");
    return `result contains ${JSON.stringify(answer)} if { ${body} }`;
  });
  const policy = await loadPolicy(webpeer(["opa"], `package bench\n${source.join("\n")}`), { initial: 64 });
  return (argv) => policy.evaluate({ argv })[0].result[0].decision === "allow";
}

/** OPA's best case: one lookup of three words in a nested map, which is loaded once. */
export async function opaData(rules: Rule[]): Promise<Decide> {
  const rego = "package bench\nresult := data.rules[input.argv[0]][input.argv[1]][input.argv[2]]";
  const policy = await loadPolicy(webpeer(["opa"], rego), { initial: 64 });
  const data: Record<string, Record<string, Record<string, object>>> = {};
  for (const { words, ...answer } of rules) {
    const [program, noun, verb] = words;
    data[program] = { ...data[program], [noun]: { ...data[program]?.[noun], [verb]: answer } };
  }
  policy.setData({ rules: data });
  return (argv) => policy.evaluate({ argv })[0].result.decision === "allow";
}

/** The three words are in each policy's scope, and the set is parsed once. */
export async function cedar(rules: Rule[]): Promise<Decide> {
  const policies = rules.map(({ words: [program, noun, verb], decision }) => {
    const scope = `principal == Program::"${program}", action == Action::"${noun}", resource == Word::"${verb}"`;
    return `${decision === "allow" ? "permit" : "forbid"} (${scope});`;
  });
  assert.equal(preparsePolicySet("bench", { staticPolicies: policies.join("\n") }).type, "success");
  return ([program = "", noun = "", verb = ""]) => {
    const answer = statefulIsAuthorized({
      principal: { type: "Program", id: program },
      action: { type: "Action", id: noun },
      resource: { type: "Word", id: verb },
      context: {},
      entities: [],
      preparsedPolicySetId: "bench",
    });
    return answer.type === "success" && answer.response.decision === "allow";
  };
}
