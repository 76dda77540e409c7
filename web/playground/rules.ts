import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, ensureSyntaxTree, indentOnInput, indentUnit, syntaxTree } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Problem } from "wasmapprove";
import { button, byId, fill } from "./dom.js";
import { highlighting, mount, onEdit, setMarks, setText } from "./editor.js";

/** A line of the edited file, or of a built-in pack. */
export interface Place {
  file: string;
  line: number;
}

/** Leads to a place, and marks it in the colour of a decision. */
export type Reveal = (place: Place, decision: string) => void;

const packs = import.meta.glob<string>("../../rules/std/*.rules", { query: "?raw", import: "default" });

/** An editor that lacks the focus scrolls only itself, and leaves the page where it is. */
const scrollAlone = EditorView.scrollHandler.of((view, { head }) => {
  if (view.hasFocus) return false;
  view.scrollDOM.scrollTop = view.lineBlockAt(head).top - view.scrollDOM.clientHeight / 2;
  return true;
});

const starlark = [
  scrollAlone,
  pythonLanguage,
  highlighting,
  lineNumbers(),
  bracketMatching(),
  EditorView.lineWrapping,
  EditorView.theme({ ".rule": { background: "var(--tint)", boxShadow: "inset 3px 0 var(--tone)" } }),
];

/** The editor of the rules, and beside it a view of the pack that a rule came from. */
export class Rules {
  #name = "";
  #packName = "";
  readonly #own: EditorView;
  readonly #pack = mount(byId("pack"), "Built-in pack", starlark, EditorState.readOnly.of(true));

  constructor(edited: () => void) {
    const editing = [indentUnit.of("    "), indentOnInput(), closeBrackets(), onEdit(edited)];
    this.#own = mount(byId("rules"), "Rules", starlark, editing, keymap.of([...closeBracketsKeymap, ...lintKeymap]));
  }

  get name() {
    return this.#name;
  }

  get text() {
    return this.#own.state.doc.toString();
  }

  open(name: string, text: string) {
    this.#name = name;
    setText(this.#own, text);
    this.#show(this.#own);
  }

  /** Underlines problems where they are. */
  diagnose(problems: Problem[], severity: Diagnostic["severity"]) {
    const { state } = this.#own;
    const diagnostics = problems
      .filter((problem) => problem.file === this.#name && problem.line > 0)
      .map(({ line, column, message, hint }) => {
        const { from, to, text } = lineAt(state.doc, line);
        const at = from + [...text].slice(0, Math.max(0, column - 1)).join("").length;
        const range = state.wordAt(at) ?? { from: at, to };
        return { from: range.from, to: range.to, severity, message: hint ? `${message}\n${hint}` : message };
      });
    this.#own.dispatch(setDiagnostics(state, diagnostics));
  }

  /** Marks the call at a place, and scrolls its editor there. With `go`, the page and the focus follow. */
  async reveal({ file, line }: Place, decision: string, go: boolean) {
    const view = file === this.#name ? this.#own : await this.#openPack(file);
    if (!view) return;
    this.#show(view);
    const { from } = lineAt(view.state.doc, line);
    const mark = Decoration.line({ class: `rule ${decision}` });
    const starts = callLines(view.state, line);
    const marks = setMarks.of(Decoration.set(starts.map((start) => mark.range(start))));
    if (go) view.focus();
    view.dispatch({ selection: { anchor: from }, effects: [marks, EditorView.scrollIntoView(from, { y: "center" })] });
  }

  unmark() {
    for (const view of [this.#own, this.#pack]) view.dispatch({ effects: setMarks.of(Decoration.none) });
  }

  async #openPack(file: string): Promise<EditorView | undefined> {
    const text = await packs[`../../rules/${file}`]?.();
    if (text === undefined) return undefined;
    this.#packName = file;
    setText(this.#pack, text);
    return this.#pack;
  }

  #show(shown: EditorView) {
    byId("rules").hidden = shown !== this.#own;
    byId("pack").hidden = shown !== this.#pack;
    const tab = (name: string, view: EditorView) => {
      const choose = () => {
        this.#show(view);
        view.focus();
      };
      const element = button("chip", choose, name);
      element.ariaPressed = String(view === shown);
      return element;
    };
    fill(byId("tabs"), tab(this.#name, this.#own), this.#packName && tab(this.#packName, this.#pack));
  }
}

function lineAt(doc: Text, line: number) {
  return doc.line(Math.min(Math.max(line, 1), doc.lines));
}

/** Returns where each line starts of the statement that begins on a line. */
function callLines(state: EditorState, line: number): number[] {
  const { from, to, text, number } = lineAt(state.doc, line);
  const tree = ensureSyntaxTree(state, state.doc.length, 1000) ?? syntaxTree(state); // parsing is lazy
  let node = tree.resolveInner(from + text.length - text.trimStart().length, 1);
  while (node.parent && node.name !== "CallExpression") node = node.parent;
  const last = state.doc.lineAt(node.parent ? node.to : to).number;
  return Array.from({ length: last - number + 1 }, (_, i) => state.doc.line(number + i).from);
}
