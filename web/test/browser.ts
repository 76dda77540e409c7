// Chromium, and a static server on loopback for it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const strictPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const types: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** A directory, served under a Content-Security-Policy, and a browser to visit it. */
export interface Site {
  visit(path?: string, options?: BrowserContextOptions): Promise<Visit>;
  close(): Promise<void>;
}

export interface Visit {
  page: Page;
  /** The paths that were asked for. */
  requests: string[];
  /** Fails if the page has logged an error, broken the policy or turned to another origin. */
  leave(): Promise<void>;
}

export async function serve(dir: string, policy = strictPolicy): Promise<Site> {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://host").pathname.replace(/\/$/, "/index.html");
    const body = await readFile(join(dir, path)).catch(() => undefined);
    const status = body || path === "/favicon.ico" ? 200 : 404;
    response.writeHead(status, { "Content-Type": types[extname(path)] ?? "", "Content-Security-Policy": policy });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const browser = await launch();
  return {
    visit: (path = "/", options = {}) => visit(browser, origin, path, options),
    async close() {
      await browser.close();
      server.close();
    },
  };
}

function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert(executablePath, "these tests need chromium on PATH, or its path in $CHROMIUM");
  const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"].map((it) => `--disable-${it}`);
  return chromium.launch({ executablePath, args: [...quiet, "--no-first-run"] });
}

async function visit(browser: Browser, origin: string, path: string, options: BrowserContextOptions): Promise<Visit> {
  const context = await browser.newContext(options);
  const requests: string[] = [];
  const faults: string[] = [];
  context.on("request", (request) => {
    const url = new URL(request.url());
    if (url.origin === origin) requests.push(url.pathname);
    else faults.push(`request to ${url}`);
  });
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (error) => faults.push(String(error.error())));
  const page = await context.newPage();
  await page.goto(origin + path);
  return {
    page,
    requests,
    async leave() {
      await context.close();
      assert.deepEqual(faults, []);
    },
  };
}
