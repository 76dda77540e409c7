import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** The colours are the page's, so they follow its scheme. */
const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "inherit" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 14px 0 6px" },
  ".cm-gutters": { background: "var(--card)", border: "none", color: "var(--faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "38px", padding: "0 8px" },
  ".cm-tooltip, .cm-panels": { background: "var(--card)", color: "var(--text)", borderColor: "var(--line)" },
  ".cm-diagnostic": { maxWidth: "min(60ch, 80vw)", fontFamily: "var(--sans)" },
  ".cm-lintRange": { background: "none !important", textDecoration: "underline wavy var(--forbidden)" },
  ".cm-lintRange-warning": { textDecorationColor: "var(--prompt)" },
  ".cm-specialChar": { color: "var(--forbidden)" },
  ...Object.fromEntries(
    ["allow", "prompt", "forbidden", "unmatched"].map((decision) => [
      `.${decision}`,
      { "--tone": `var(--${decision})`, "--tint": `var(--${decision}-tint)` },
    ]),
  ),
});

export const highlighting = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
    { tag: [tags.string, tags.special(tags.string)], color: "var(--string)" },
    { tag: [tags.keyword, tags.bool, tags.null, tags.number], color: "var(--keyword)" },
    { tag: tags.function(tags.variableName), color: "var(--accent)", fontWeight: "600" },
  ]),
);

/** Replaces an editor's marks. They move with the text until the next. */
export const setMarks = StateEffect.define<DecorationSet>();

const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (set, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? set.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Puts an editor in host. In a shadow root its styles need no inline style
 * element, which the page's security policy forbids. Tab is left to move the focus.
 */
export function mount(host: HTMLElement, label: string, ...extensions: Extension[]): EditorView {
  return new EditorView({
    parent: host.attachShadow({ mode: "open" }),
    extensions: [
      extensions,
      theme,
      marks,
      history(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    ],
  });
}

export function onEdit(listener: () => void): Extension {
  return EditorView.updateListener.of((update) => update.docChanged && listener());
}

export function setText(view: EditorView, text: string) {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
}
