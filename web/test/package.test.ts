// The tarball, installed in an empty project as docs/browser.md says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { serve } from "./browser.js";
import { docBlock, root } from "./cases.js";
import { dir } from "./cli.js";

describe("the tarball", () => {
  const web = join(root, "web");
  const project = mkdtempSync(join(tmpdir(), "wasmapprove-"));
  const env = { ...process.env, PATH: dir + delimiter + process.env.PATH, HOME: project, npm_config_offline: "true" };
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: project, env, encoding: "utf8" });
  const node = (code: string) => run(process.execPath, "--input-type=module", "--eval", code);
  const tool = (name: string) => join(web, "node_modules/.bin", name);

  before(() => {
    // These tests run on what npm ci has installed.
    const pack = docBlock("docs/browser.md", "npm pack").replace("npm ci && ", "");
    execFileSync("sh", ["-ec", pack], { cwd: root, stdio: "pipe" });
    cpSync(join(web, "test/consumer"), project, { recursive: true });
    cpSync(join(root, "examples/team.rules"), join(project, "team.rules"));
    writeFileSync(join(project, "package.json"), '{"type":"module"}');
    mkdirSync(join(project, "public"));
    run("sh", "-ec", docBlock("docs/browser.md", "npm install").replace("/path/to/wasmapprove/", root));
    run(tool("tsc"), "--strict", "--module", "nodenext", "--outDir", "js", "page.ts", "worker.ts");
  });
  after(() => rmSync(project, { recursive: true }));

  it("runs the first example in a page", async (t) => {
    const example = docBlock("docs/browser.md", "policy.check(");
    const unbundled = example.replace('"wasmapprove"', '"/node_modules/wasmapprove/dist/index.js"');
    writeFileSync(join(project, "example.js"), unbundled.replace("console.log", "document.body.append"));
    writeFileSync(join(project, "example.html"), '<!doctype html><script type="module" src="example.js"></script>');
    cpSync(join(project, "public/policy.wasm"), join(project, "policy.wasm"));
    const site = await serve(project);
    t.after(site.close);
    const { page, leave } = await site.visit("/example.html");
    await page.getByText(/This will be blocked: .*Rewrites shared history/).waitFor();
    await leave();
  });

  it("runs the other examples in Node", () => {
    const text = 'const text = \'prefix_rule(["git", "push"], "prompt")\';';
    const compiling = docBlock("docs/browser.md", "await compile(");
    const manifest = 'console.log((await (await import("wasmapprove")).load(bundle)).manifest.version)';
    assert.equal(node([text, compiling, manifest].join("\n")), "7\n");

    const bytes = 'const bytes = (await (await import("wasmapprove")).compile([{ name: "a", text }])).bundle;';
    const small = docBlock("docs/browser.md", "wasmapprove/bundle");
    const asserted = small.replace(/^(.*);\n\/\/ (.*)/m, 'import assert from "node:assert"; assert.deepEqual($1, $2)');
    assert.notEqual(asserted, small);
    node([text, bytes, asserted].join("\n"));
  });

  it("has types, and works in Node", () => {
    const main = `
      import { writeFileSync } from "node:fs";
      import { compile } from "wasmapprove";
      import { decide, rules } from "./js/decide.js";
      const { bundle } = await compile([{ name: "a.rules", text: rules }]);
      writeFileSync("public/policy.wasm", bundle);
      console.log(await decide(bundle));`;
    assert.equal(node(main), "forbidden forbidden\n");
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
