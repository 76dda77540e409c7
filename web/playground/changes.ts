import type { Diff, Group, Report, Witness } from "wasmapprove";
import { byId, type Child, code, count, fill, h, list } from "./dom.js";
import { ruleLink } from "./path.js";
import type { Reveal } from "./rules.js";
import { Runner } from "./runner.js";

/** What the edited rules would change: against a bundle, and for the entries of a journal. */
export class Changes {
  readonly #comparer = new Runner("compare");
  readonly #replayer = new Runner("replay");
  readonly #reveal: Reveal;
  #edited?: Uint8Array;
  #bundle?: File;
  #journal?: File[];

  constructor(reveal: Reveal) {
    this.#reveal = reveal;
  }

  /** @param edited is the bundle of the edited rules, if they compile. */
  compareWith(edited: Uint8Array | undefined) {
    this.#edited = edited;
    this.#compare();
    this.#replay();
  }

  async setBundle(file: File) {
    this.#bundle = file;
    await this.#compare();
    byId("compared").scrollIntoView({ block: "nearest" });
  }

  async setJournal(files: File[]) {
    this.#journal = files;
    await this.#replay();
    byId("replayed").scrollIntoView({ block: "nearest" });
  }

  async #compare() {
    if (!this.#bundle) return;
    this.#comparer.cancel();
    const job = this.#edited && this.#comparer.run(this.#edited, this.#bundle);
    await draw("compared", `Against ${this.#bundle.name}`, job, (diff) => comparison(diff, this.#reveal));
  }

  async #replay() {
    if (!this.#journal) return;
    this.#replayer.cancel();
    const job = this.#edited && this.#replayer.run(this.#edited, this.#journal);
    const names = this.#journal.map((file) => file.name).join(", ");
    await draw("replayed", `Replay of ${names}`, job, replayed);
  }
}

async function draw<T>(
  id: string,
  title: string,
  job: Promise<T | Error | undefined> | undefined,
  render: (result: T) => Child[],
) {
  const show = (...children: Child[]) => fill(byId(id), h("h3", title), ...children);
  byId(id).hidden = false;
  show(h("p.hint", job ? "Working…" : "Waiting for rules that compile."));
  const result = await job;
  if (result instanceof Error) show(h("p.error", result.message));
  else if (result) show(...render(result));
}

function row(tone: string, label: string, subject: Child, ...details: Child[]): HTMLElement {
  return h(`li.${tone}`, h("span.badge", label), subject, h("div.reasons", ...details));
}

function comparison(diff: Diff, reveal: Reveal): Child[] {
  const kinds = [
    ["forbidden", "looser", diff.looser],
    ["prompt", "may be looser", diff.maybe_looser],
    ["allow", "stricter", diff.stricter],
    ["unmatched", "may be stricter", diff.maybe_stricter],
  ] as const;
  const changes = kinds.flatMap(([tone, label, changes]) => changes.map((change) => ({ tone, label, ...change })));
  if (changes.length === 0) return [h("p", "No difference: the two policies decide alike.")];
  return [
    list("ul.commands", changes, 100, ({ tone, label, rule, added, witnesses, note }) => {
      const name = added ? ruleLink(rule, "unmatched", reveal) : h("b", rule.id ?? `${rule.file}:${rule.line}`);
      const condition = rule.when ?? rule.pattern?.map((words) => words.join("|")).join(" ") ?? "";
      const details = witnesses?.map(witness) ?? [h("p", code(condition)), note && h("p", note)];
      return row(tone, label, h("p", name, added ? " is added" : " is removed"), ...details);
    }),
  ];
}

function witness(w: Witness): HTMLElement {
  const words = w.command?.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
  return h("p", code(words?.join(" ") ?? w.host ?? ""), ` was ${w.old}, is ${w.new}`);
}

function replayed(report: Report): Child[] {
  const changed = report.changes.reduce((sum, group) => sum + group.count, 0);
  const unsure = report.masked + report.incomplete;
  const skipped = report.torn + report.malformed;
  return [
    report.entries === 0
      ? h("p.error", "It has no entries. Is it a journal?")
      : h("p", `${changed || "None"} of ${count(report.entries, "entry", "entries")} would fare otherwise.`),
    changed > 0 && list("ul.commands", report.changes, 100, group),
    unsure > 0 && h("p.hint", `${unsure} cannot be told: a secret was masked, or an earlier entry is missing.`),
    skipped > 0 && h("p.hint", `Skipped ${count(skipped, "line")}. `, code(report.problems[0] ?? "")),
  ];
}

function group({ change, rule, count: n, examples }: Group): HTMLElement {
  const tones = { newly_forbidden: "forbidden", newly_asked: "prompt", newly_allowed: "allow" };
  const tone = change === "otherwise_changed" ? "unmatched" : tones[change];
  const label = change === "otherwise_changed" ? "changed" : change.replace("_", " ");
  const subject = h("p", count(n, "entry", "entries"), rule && " by ", rule && h("b", rule));
  return row(tone, label, subject, ...examples.map((e) => h("p", code(e.subject), ` was ${e.was}, is ${e.now}`)));
}
