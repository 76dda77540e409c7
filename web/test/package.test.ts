// The tarball, installed in an empty project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { serve } from "./browser.js";
import { root } from "./cases.js";

describe("the tarball", () => {
  const web = join(root, "web");
  const project = mkdtempSync(join(tmpdir(), "wasmapprove-"));
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
  const tool = (name: string) => join(web, "node_modules/.bin", name);

  before(() => {
    execFileSync("npm", ["pack", "--silent", "--pack-destination", project], { cwd: web });
    const [tarball] = readdirSync(project);
    writeFileSync(join(project, "package.json"), '{"type":"module"}');
    run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
    cpSync(join(web, "test/consumer"), project, { recursive: true });
    mkdirSync(join(project, "public"));
    run(tool("tsc"), "--strict", "--module", "nodenext", "--outDir", "js", "page.ts", "worker.ts");
  });
  after(() => rmSync(project, { recursive: true }));

  it("has types, and works in Node", () => {
    const main = `
      import { writeFileSync } from "node:fs";
      import { compile } from "wasmapprove";
      import { decide, rules } from "./js/decide.js";
      const { bundle } = await compile([{ name: "a.rules", text: rules }]);
      writeFileSync("public/policy.wasm", bundle);
      console.log(await decide(bundle));`;
    assert.equal(run(process.execPath, "--input-type=module", "--eval", main), "forbidden forbidden\n");
  });

  it("works in a Vite build, and fetches the compiler only when it is used", async (t) => {
    run(tool("vite"), "build");
    const site = await serve(join(project, "dist"));
    t.after(site.close);
    const { page, requests, leave } = await site.visit();
    const fetchedCompiler = () => requests.some((path) => path.includes("compiler"));
    await page.getByText("page: forbidden forbidden").waitFor();
    assert(!fetchedCompiler());
    await page.getByRole("button").click();
    await page.getByText("worker: forbidden forbidden").waitFor();
    assert(fetchedCompiler());
    await leave();
  });
});
