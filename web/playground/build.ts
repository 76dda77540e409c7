import type { Problem } from "wasmapprove";
import { button, byId, count, fill, h, list } from "./dom.js";
import type { Rules } from "./rules.js";
import { Runner } from "./runner.js";

/** Compiles the rules, and reports on that below their editor. */
export class Build {
  readonly #runner = new Runner("compile");
  readonly #rules: Rules;
  readonly #done: (bundle?: Uint8Array<ArrayBuffer>) => void;
  #timer?: ReturnType<typeof setTimeout>;

  /** @param done is given the bundle, or nothing if there is none. */
  constructor(rules: Rules, done: (bundle?: Uint8Array<ArrayBuffer>) => void) {
    this.#rules = rules;
    this.#done = done;
    byId("stop").addEventListener("click", () => {
      this.#runner.cancel();
      this.#fail("Stopped. Edit the rules to try again.", []);
    });
  }

  /** Starts over, once the typing pauses. */
  schedule() {
    this.#runner.cancel();
    clearTimeout(this.#timer);
    this.#status("busy", "Compiling…");
    this.#timer = setTimeout(() => this.#run(), 200);
  }

  async #run() {
    this.#timer = setTimeout(() => byId("stop").removeAttribute("hidden"), 2000);
    const result = await this.#runner.run(this.#rules.name, this.#rules.text);
    if (!result) return;
    if (result instanceof Error) return this.#fail(result.message, []);
    if ("problems" in result) return this.#fail(count(result.problems.length, "error"), result.problems);

    const { bundle, rules, examples, findings } = result;
    const size = `${Math.ceil(bundle.length / 1000)} kB bundle`;
    this.#status("allow", `${count(rules, "rule")} · ${count(examples, "example")} checked · ${size}`);
    this.#list(findings, "prompt");
    this.#done(bundle);
  }

  #fail(message: string, problems: Problem[]) {
    this.#status("forbidden", message);
    this.#list(problems, "forbidden");
    this.#done();
  }

  #status(tone: string, message: string) {
    clearTimeout(this.#timer);
    byId("stop").hidden = true;
    byId("status").className = tone;
    fill(byId("status"), message);
  }

  #list(problems: Problem[], tone: "prompt" | "forbidden") {
    this.#rules.diagnose(problems, tone === "prompt" ? "warning" : "error");
    const item = (problem: Problem) => {
      const go = () => this.#rules.reveal(problem, tone, true);
      const place = problem.line > 0 && button("link", go, `${problem.file}:${problem.line}`);
      return h(`li.${tone}`, place, ` ${problem.message}`, problem.hint && h("p.hint", problem.hint));
    };
    fill(byId("problems"), ...list("ul", problems, 50, item).children);
  }
}
