// Draws the way of a decision: rules, requirement, hooks, reviewer.

import type { Decision, Explanation, Part, PartMatch, Requirement, Rule } from "wasmapprove";
import { button, byId, type Child, code, fill, h, list } from "./dom.js";
import type { Reveal } from "./rules.js";

/** A step has the colour of a decision, unless the action never gets to it. */
type Tone = Decision | "skipped";

export function drawPath(x: Explanation, reveal: Reveal) {
  drawVerdict(...verdict(x));
  fill(
    byId("path"),
    rulesStep(x, reveal),
    requirementStep(x.result.requirement),
    hooksStep(x, reveal),
    reviewerStep(x),
  );
}

/** Says why there is no decision. */
export function drawNoPath(title: string, detail: string) {
  drawVerdict("unmatched", title, detail);
  fill(byId("path"));
}

function drawVerdict(tone: Tone, title: string, detail: string) {
  byId("verdict").className = tone;
  fill(byId("verdict"), h("strong", title), h("span", detail));
}

function verdict({ outcome, result: { requirement, decision } }: Explanation): [Tone, string, string] {
  if (outcome.status === "forbidden") return ["forbidden", "Forbidden", "None of it runs, and nobody is asked."];
  if (outcome.status === "unanswered") return ["prompt", "Needs approval", `It waits for ${reviewer(outcome.by)}.`];
  if (outcome.status !== "approved") return ["forbidden", "Denied by a hook", "None of it runs."];
  if (requirement.type !== "skip") return ["allow", "Approved by a hook", "It runs, and nobody is asked."];
  const why = decision === "allow" ? "The rules allow all of it." : "No rule stands in its way.";
  return ["allow", "Runs without asking", why];
}

function reviewer(by: string): string {
  return by === "guardian" ? "the Guardian" : "the user";
}

function step(tone: Tone, title: string, summary: string, ...details: Child[]): HTMLElement {
  return h(`li.step.${tone}`, h("h3", title, h("span", summary)), ...details);
}

function rulesStep({ parts, result }: Explanation, reveal: Reveal): HTMLElement {
  // The first part is the shell around the script, which seldom has anything to say.
  const shown = parts.filter((part, i) => i > 0 || parts.length === 1 || part.note || part.matches.length > 0);
  const commands = list("ul.commands", shown, 200, (part) => {
    const parent = parts[part.parent];
    return command(part, parent !== undefined && part.parent > 0, reveal);
  });
  return step(result.decision, "Rules", result.decision, commands);
}

function command(part: Part, inner: boolean, reveal: Reveal): HTMLElement {
  const restricted = part.decision === "prompt" || part.decision === "forbidden";
  const reasons = h(
    "div.reasons",
    ...part.matches.slice(0, 20).map((match) => reason(match, part, reveal)),
    part.note && !restricted && h("p", `No allow applies: ${part.note}.`),
  );
  return h(`li.${part.decision}${inner ? ".inner" : ""}`, h("span.badge", part.decision), code(part.text), reasons);
}

function reason({ rule, decision, doubtful, exempted }: PartMatch, part: Part, reveal: Reveal): HTMLElement {
  const verb = { allow: "allows it.", prompt: "asks.", forbidden: "forbids it.", unmatched: "" }[decision];
  let text = decision === "allow" ? verb : `${verb} ${rule.justification ?? ""}`;
  if (exempted) text = "is lifted by an exemption.";
  else if (doubtful) text = "may apply, since a word is unknown.";
  else if (decision !== part.decision) text = `says ${decision}, but the stricter decision wins.`;
  return h("p", ruleLink(rule, decision, reveal), ` ${text}`);
}

/** Returns the name of a rule, as a way to it. A rule of the evaluator's own has no line. */
export function ruleLink(rule: Rule, decision: string, reveal: Reveal): HTMLElement {
  const source = `${rule.file}:${rule.line}`;
  if (!rule.line) return h("b", rule.id);
  const link = button("link", () => reveal(rule, decision), rule.id ?? source);
  link.title = source;
  return link;
}

function requirementStep(requirement: Requirement): HTMLElement {
  const title = "Requirement";
  if (requirement.type === "forbidden") return step("forbidden", title, "forbidden", said(requirement.reason));
  if (requirement.type === "skip") {
    const sandbox = requirement.bypass_sandbox ? "A rule also lifts the sandbox." : "The sandbox stays as it is.";
    return step("allow", title, "skip approval", h("p", sandbox));
  }
  const prefix = requirement.proposed_execpolicy_amendment;
  return step(
    "prompt",
    title,
    "needs approval",
    requirement.reason ? said(requirement.reason) : h("p", "The rules do not allow all of it, and this mode asks."),
    prefix !== null && h("p", "To allow it for good: ", code(`prefix_rule(${JSON.stringify(prefix)})`)),
  );
}

/** Quotes what the agent or the reviewer is told, less the script that it may start with. */
function said(text: string): HTMLElement {
  return h("blockquote", code(text.replace(/^`bash -lc .*?` re(?=jected|quires approval)/s, "Re"), 600));
}

function hooksStep({ hooks, outcome, result }: Explanation, reveal: Reveal): HTMLElement {
  if (outcome.by === "hook") {
    const hook = hooks.find((rule) => rule.id === outcome.hook);
    const [tone, verb]: [Tone, string] = outcome.status === "approved" ? ["allow", "allow"] : ["forbidden", "deny"];
    const answer = h("p", hook ? ruleLink(hook, tone, reveal) : outcome.hook, " answers.");
    return step(tone, "Hooks", verb, answer, outcome.message && said(outcome.message));
  }
  if (outcome.status === "forbidden") return step("skipped", "Hooks", "not reached");
  if (result.requirement.type === "skip") return step("skipped", "Hooks", "not needed");
  const silent = hooks.map((hook) => h("p", ruleLink(hook, "unmatched", reveal), " applies, but does not settle it."));
  return step("unmatched", "Hooks", "no answer", ...silent);
}

function reviewerStep({ outcome }: Explanation): HTMLElement {
  if (outcome.status === "unanswered") return step("prompt", "Reviewer", `${reviewer(outcome.by)} is asked`);
  return step("skipped", "Reviewer", outcome.status === "approved" ? "not needed" : "not reached");
}
