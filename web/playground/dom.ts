// Every string that reaches the page goes through here, and becomes a text node.

export type Child = Node | string | false | undefined;

/** Makes an element. Its classes follow the tag, as in "p.hint". */
export function h(selector: string, ...children: Child[]): HTMLElement {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]) {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function button(classes: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = h(`button.${classes}`, ...children);
  element.setAttribute("type", "button");
  element.addEventListener("click", onClick);
  return element;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Shows an agent's text with its control and direction characters spelled out, and at most so much of it. */
export function code(text: string, limit = 300): HTMLElement {
  const shown = text.length > limit ? `${text.slice(0, limit)}…` : text;
  const spell = (c: string) => `\\u{${c.codePointAt(0)?.toString(16)}}`;
  return h("code", shown.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, spell));
}

/** Returns a list of at most `limit` items, and says how many it leaves out. */
export function list<T>(selector: string, items: T[], limit: number, render: (item: T) => Child): HTMLElement {
  const more = items.length - limit;
  return h(selector, ...items.slice(0, limit).map(render), more > 0 && h("li.hint", `and ${count(more, "other")}`));
}

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(message: string) {
  fill(byId("toast"), message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 5000);
}
