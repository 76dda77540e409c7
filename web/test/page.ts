// The built package in a page, for the tests of one file.

import { join } from "node:path";
import { after, before } from "node:test";
import type { JSHandle } from "playwright-core";
import { type Site, serve, type Visit } from "./browser.js";
import { root } from "./cases.js";

export type Library = typeof import("wasmapprove") & {
  small: typeof import("wasmapprove/bundle");
  /** Bytes cross to and from the page as base64. */
  bytes(base64: string): Uint8Array;
  base64(bytes: Uint8Array): string;
};

const library = `(async () => ({
  ...(await import("/dist/index.js")),
  small: await import("/dist/bundle.js"),
  bytes: (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)),
  base64: (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")),
}))()`;

/** Opens a page for the current suite. It returns a way to run a function there, on the main thread. */
export function usePage() {
  let site: Site;
  let visit: Visit;
  let handle: JSHandle<Library>;
  before(async () => {
    site = await serve(join(root, "web"));
    visit = await site.visit("/test/blank.html");
    handle = await visit.page.evaluateHandle<Library>(library);
  });
  after(() => visit.leave().finally(site.close));
  return <A, R>(arg: A, f: (library: Library, arg: A) => Promise<R>): Promise<R> => handle.evaluate(f as never, arg);
}
