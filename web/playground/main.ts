import type { Part } from "wasmapprove";
import { Build } from "./build.js";
import { Changes } from "./changes.js";
import { button, byId, fill, toast } from "./dom.js";
import { exampleRules, exampleScripts } from "./examples.js";
import { onFiles, save } from "./files.js";
import { fromFragment, type State, toFragment } from "./link.js";
import { drawNoPath, drawPath } from "./path.js";
import { type Reveal, Rules } from "./rules.js";
import { Runner } from "./runner.js";
import { Script } from "./script.js";
import { checkOf, form, readSettings, writeSettings } from "./settings.js";

const download = byId<HTMLButtonElement>("download");
const reveal: Reveal = (place, decision) => rules.reveal(place, decision, true);
const rules = new Rules(rulesEdited);
const script = new Script(questionEdited, showRuleOf);
const build = new Build(rules, built);
const changes = new Changes(reveal);
const explainer = new Runner("explain");
let bundle: Uint8Array<ArrayBuffer> | undefined;
let remembering: ReturnType<typeof setTimeout> | undefined;

function rulesEdited() {
  download.disabled = true;
  rules.unmark();
  build.schedule();
  remember();
}

function questionEdited() {
  for (const chip of byId("examples").children) {
    chip.ariaPressed = String(exampleScripts[chip.textContent as keyof typeof exampleScripts] === script.text);
  }
  rules.unmark();
  decide();
  remember();
}

function built(result?: Uint8Array<ArrayBuffer>) {
  bundle = result;
  download.disabled = !bundle;
  changes.compareWith(bundle);
  if (bundle) return decide();
  explainer.cancel();
  undecided("No policy", "Rules that do not compile approve nothing.");
}

async function decide() {
  if (!bundle) return;
  const explanation = await explainer.run(bundle, checkOf(script.text));
  if (!explanation) return;
  if (explanation instanceof Error) return undecided("Refused", explanation.message);
  script.colour(explanation.parts);
  drawPath(explanation, reveal);
}

function undecided(title: string, detail: string) {
  script.colour([]);
  drawNoPath(title, detail);
}

function showRuleOf({ matches, decision }: Part) {
  const match = matches.find((m) => m.decision === decision && !m.exempted) ?? matches[0];
  rules.unmark();
  if (match) rules.reveal(match.rule, match.decision, false);
}

/** Keeps the page's state in its address, so that a reload loses nothing. */
function remember() {
  clearTimeout(remembering);
  remembering = setTimeout(updateAddress, 500);
}

async function updateAddress() {
  const state = { name: rules.name, rules: rules.text, script: script.text, ...readSettings() };
  history.replaceState(null, "", await toFragment(state));
}

async function restore() {
  let state: State = {};
  try {
    if (location.hash) state = await fromFragment(location.hash);
  } catch {
    toast("This link is damaged or cut short, so here is the example.");
  }
  writeSettings(state);
  rules.open(state.name ?? "policy.rules", state.rules ?? exampleRules);
  script.text = state.script ?? exampleScripts.Forbidden;
  build.schedule(); // even of an empty file
  clearTimeout(remembering);
}

async function share() {
  await updateAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It holds the rules, the script and the settings.");
  } catch {
    toast("The link is in the address bar.");
  }
}

fill(
  byId("examples"),
  ...Object.entries(exampleScripts).map(([title, text]) =>
    button("chip", () => Object.assign(script, { text }), title),
  ),
);
onFiles({
  rules: (name, text) => rules.open(name, text),
  bundle: (file) => changes.setBundle(file),
  journal: (files) => changes.setJournal(files),
});
form.addEventListener("change", questionEdited);
download.addEventListener("click", () => bundle && save("policy.wasm", bundle));
byId("share").addEventListener("click", share);
addEventListener("hashchange", restore);
restore();
