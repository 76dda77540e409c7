import { Decoration, EditorView, placeholder } from "@codemirror/view";
import type { Part } from "wasmapprove";
import { byId } from "./dom.js";
import { mount, onEdit, setMarks, setText } from "./editor.js";

type Located = Part & Required<Pick<Part, "span">>;

// The underlines tell the decisions apart without their colours.
const theme = EditorView.theme({
  ".cm-line": { padding: "0 16px" },
  ".cm-content": { minHeight: "96px" },
  ".cm-scroller": { maxHeight: "40vh" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".command": {
    padding: "2px 0",
    borderRadius: "3px",
    color: "var(--tone)",
    background: "var(--tint)",
    textUnderlineOffset: "5px",
  },
  ".command.unmatched": { color: "var(--text)" },
  ".command.prompt": { textDecoration: "underline dotted" },
  ".command.forbidden": { textDecoration: "underline" },
});

/** The script, with each command in the colour of its decision. */
export class Script {
  readonly #view: EditorView;
  #parts: Located[] = [];

  /** @param visited is called when the cursor is moved into a command. */
  constructor(edited: () => void, visited: (part: Part) => void) {
    const onMove = EditorView.updateListener.of(({ selectionSet, docChanged, state }) => {
      const at = state.selection.main.head;
      const part = this.#parts.findLast(({ span: [from, to] }) => from <= at && at <= to);
      if (part && selectionSet && !docChanged) visited(this.#cause(part));
    });
    const prompt = placeholder("Type a command that an agent might run");
    this.#view = mount(byId("script"), "Script", theme, EditorView.lineWrapping, prompt, onEdit(edited), onMove);
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  set text(text: string) {
    setText(this.#view, text);
  }

  /** A wrapper such as sudo has the decision of a command within it. */
  #cause(part: Located): Part {
    const [from, to] = part.span;
    const within = this.#parts.filter(({ span }) => from <= span[0] && span[1] <= to);
    return within.find(({ matches }) => matches.some((match) => match.decision === part.decision)) ?? part;
  }

  colour(parts: Part[]) {
    this.#parts = outermostFirst(parts);
    const marks = this.#parts.map(({ span, decision }) =>
      Decoration.mark({ class: `command ${decision}`, attributes: { title: decision } }).range(...span),
    );
    this.#view.dispatch({ effects: setMarks.of(Decoration.set(marks, true)) });
  }
}

/** A loop's body is a part for each round, and shows as the strictest of them. */
function outermostFirst(parts: Part[]): Located[] {
  const order = ["allow", "unmatched", "prompt", "forbidden"];
  const located = parts.filter((part): part is Located => part.span !== undefined);
  located.sort((a, b) => order.indexOf(a.decision) - order.indexOf(b.decision));
  const distinct = new Map(located.map((part) => [String(part.span), part]));
  return [...distinct.values()].sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1]);
}
