import { byId, messageOf, toast } from "./dom.js";

interface Handlers {
  rules(name: string, text: string): void;
  bundle(file: File): void;
  journal(files: File[]): void;
}

/** Hands over the files that are dropped anywhere on the page, or chosen. */
export function onFiles(handlers: Handlers) {
  const take = (files: FileList | null | undefined) =>
    sort([...(files ?? [])], handlers).catch((error) => toast(messageOf(error)));

  const input = byId<HTMLInputElement>("files");
  byId("open").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    take(input.files);
    input.value = ""; // so that the same file can be chosen again
  });

  // These come before the editors' own, which would paste a file's text.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files);
    };
    addEventListener(type, listener, { capture: true });
  }
}

async function sort(files: File[], handlers: Handlers) {
  const journal: File[] = [];
  for (const file of files.sort((a, b) => a.lastModified - b.lastModified || a.name.localeCompare(b.name))) {
    if (file.name.endsWith(".rules")) handlers.rules(file.name, await file.text());
    else if (file.name.endsWith(".wasm") || (await file.slice(0, 4).text()) === "\0asm") handlers.bundle(file);
    else journal.push(file);
  }
  if (journal.length > 0) handlers.journal(journal);
}

export function save(name: string, bytes: Uint8Array<ArrayBuffer>) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/wasm" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
