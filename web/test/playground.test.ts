import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { build as vite } from "vite";
import { type Site, serve } from "./browser.js";
import { root } from "./cases.js";
import { build, claude, dir, hook, write } from "./cli.js";

const editor = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const sees = (page: Page, within: string, text: string) => page.locator(within, { hasText: text }).first().waitFor();
const verdict = (page: Page, title: string) => sees(page, "#verdict strong", title);

async function type(page: Page, name: string, text: string) {
  await editor(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Drops a file on the editor of the rules. */
async function drop(page: Page, name: string, content: string | Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
      return transfer;
    },
    { name, bytes: Buffer.from(content).toString("base64") },
  );
  await editor(page, "Rules").dispatchEvent("drop", { dataTransfer });
}

describe("the playground", () => {
  let site: Site;
  before(async () => {
    const outDir = join(dir, "site/below");
    await vite({ root: join(root, "web/playground"), logLevel: "error", build: { outDir } });
    site = await serve(join(dir, "site"), ""); // the page has a policy of its own
  });
  after(() => site.close());

  /** Runs a test on a page that has decided its example. */
  function test(title: string, body: (page: Page) => Promise<void>, options?: BrowserContextOptions) {
    it(title, async () => {
      const { page, leave } = await site.visit("/below/", options);
      await verdict(page, "Forbidden");
      await body(page);
      await leave();
    });
  }

  test("colours each command, and leads to its rule", async (page) => {
    const coloured = (decision: string) => page.locator(`.command.${decision}`).allTextContents();
    assert.deepEqual(await coloured("allow"), ["npm test 2>&1", "tail -n 20"]);
    assert.deepEqual(await coloured("unmatched"), ['git commit -am "Never git push --force"']);
    assert.deepEqual(await coloured("prompt"), ["git push origin v2"]);
    await page
      .locator(".command.forbidden")
      .first()
      .click({ position: { x: 5, y: 5 } });
    await sees(page, "#rules .rule.forbidden", 'id = "force-push"');
    await page.locator(".command.allow").last().click();
    await sees(page, "#pack .rule.allow", "read.text");
  });

  test("draws the path under each setting", async (page) => {
    const path = async (title: string, ...steps: string[]) => {
      await verdict(page, title);
      await sees(page, ".step:last-child", steps.at(-1) ?? "");
      assert.deepEqual(await page.locator(".step h3 span").allTextContents(), steps);
    };
    await page.getByRole("button", { name: "Hook", exact: true }).click();
    await path("Approved by a hook", "prompt", "needs approval", "allow", "not needed");
    await type(page, "Script", "make");
    await path("Runs without asking", "unmatched", "skip approval", "not needed", "not needed");
    await page.getByLabel("Escalation").selectOption("requested");
    await path("Needs approval", "unmatched", "needs approval", "no answer", "the user is asked");
    await page.getByLabel("Reviewer").selectOption("Guardian");
    await path("Needs approval", "unmatched", "needs approval", "no answer", "the Guardian is asked");
    await page.getByRole("combobox", { name: /^Sandbox/ }).selectOption("danger-full-access");
    await path("Runs without asking", "unmatched", "skip approval", "not needed", "not needed");
    await type(page, "Script", "git push");
    await page.getByLabel("Mode").selectOption("granular:sandbox_approval");
    await path("Forbidden", "prompt", "forbidden", "not reached", "not reached");
  });

  test("shows an error at its line, and decides nothing", async (page) => {
    await type(page, "Rules", '# one\n"😀"; prefx_rule(["a"])');
    await sees(page, "#problems", "policy.rules:2 undefined: prefx_rule");
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "prefx_rule");
    await verdict(page, "No policy");
    assert(await page.getByRole("button", { name: "Download bundle" }).isDisabled());
  });

  test("survives an endless rules file", async (page) => {
    const endless = 'def f():\n  for i in range(1 << 30):\n    ("x" * 1000000).upper()\nf()';
    await type(page, "Rules", endless);
    await page.getByRole("button", { name: "Stop" }).click();
    await sees(page, "#status", "Stopped");
    await type(page, "Rules", `${endless}\n`);
    await page.getByRole("button", { name: "Stop" }).waitFor();
    await type(page, "Rules", 'prefix_rule(["npm"], "prompt")');
    await verdict(page, "Needs approval");
  });

  test("takes 3 MB of rules, and a script at the limit of nesting on a worker's smaller stack", async (page) => {
    const words = JSON.stringify(Array.from({ length: 220 }, (_, i) => `subcommand${i}`));
    const rules = Array.from({ length: 1000 }, (_, i) => `prefix_rule(["tool${i}", ${words}], "forbidden")`);
    await drop(page, "large.rules", rules.join("\n"));
    await sees(page, "#status", "1,000 rules");
    await type(page, "Script", `${'echo "$('.repeat(100)}tool7 subcommand7${')"'.repeat(100)}`);
    await verdict(page, "Forbidden");
  });

  test("outlives rules that want 16 GB", async (page) => {
    await type(page, "Rules", 'x = ["a" * (1 << 29) + str(i) for i in range(32)]');
    await sees(page, "#status", "limit of 1 GiB of memory");
    await type(page, "Rules", 'prefix_rule(["npm"], "prompt")');
    await verdict(page, "Needs approval");
  });

  test("downloads the command line's bytes", async (page) => {
    const text = '\ufeffprefix_rule(["npm"], "prompt")\r\n\r\nprefix_rule(["ls"])';
    await drop(page, "team.rules", text);
    await verdict(page, "Needs approval");
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download bundle" }).click();
    assert(readFileSync(await (await download).path()).equals(build(write("team.rules", text))));
  });

  test("shares by its fragment", async (page) => {
    await type(page, "Rules", 'prefix_rule(["écho"], "prompt")');
    await type(page, "Script", "écho 😀");
    await page.getByLabel("Mode").selectOption("never");
    await page.getByRole("button", { name: "Share" }).click();
    await sees(page, "#toast", "ink");
    const { hash } = new URL(page.url());

    const other = await site.visit(`/below/${hash}`);
    await sees(other.page, ".command.prompt", "écho 😀");
    await verdict(other.page, "Forbidden");
    await other.page.evaluate((hash) => location.assign(hash), hash.slice(0, -9));
    await sees(other.page, "#toast", "damaged");
    await sees(other.page, ".command.allow", "npm test");
    await other.leave();
  });

  test("shows what the rules would change, and follows edits", async (page) => {
    const old = build(write("old.rules", 'prefix_rule(["make"])'));
    const { journal } = hook(["make", "make all", "ls"].map((command) => claude("Bash", { command })));
    await type(page, "Rules", 'prefix_rule(["make"])');
    await drop(page, "old.wasm", old);
    await page.locator("#files").setInputFiles(journal);
    await sees(page, "#compared", "No difference");
    await sees(page, "#replayed", "None of 3 entries");
    await type(page, "Rules", 'prefix_rule(["make"], "forbidden")');
    await sees(page, "#compared li", "make was allow without sandbox, is forbidden");
    await sees(page, "#replayed li.forbidden", "2 entries by policy.rules:1");
    await drop(page, "cut.wasm", old.subarray(0, -1));
    await sees(page, "#compared .error", "damaged bundle");
    await drop(page, "notes.txt", "hello\n");
    await sees(page, "#replayed .error", "no entries");
  });

  test("keeps HTML as text", async (page) => {
    const html = "<img src=x onerror=alert(1)>";
    const old = build(write("old.rules", `prefix_rule(["${html}"])`));
    const { journal } = hook([claude("Bash", { command: `say '${html}'` })]);
    await drop(page, `${html}.rules`, `prefix_rule(["say"], "forbidden", justification = "${html}")`);
    await type(page, "Script", `say '${html}'`);
    await drop(page, `${html}.wasm`, old);
    await drop(page, `${html}.jsonl`, readFileSync(journal));
    const places = [
      "#tabs",
      ".command",
      "#path code",
      "#path .reasons",
      "#path blockquote",
      "#compared li",
      "#replayed code",
    ];
    for (const place of places) await sees(page, place, html);
    assert.equal(await page.locator("main img[src=x]").count(), 0);
    await type(page, "Rules", `fail("${html}")`);
    await sees(page, "#problems", `fail: ${html}`);
    assert.equal(await page.locator("main img[src=x]").count(), 0);
  });

  test(
    "works by keyboard, at phone width, in the dark",
    async (page) => {
      const focused = () => page.evaluate(() => document.activeElement?.id || document.activeElement?.textContent);
      const stops = [];
      while (stops.at(-1) !== "open" && stops.length < 40) {
        await page.keyboard.press("Tab");
        stops.push(await focused());
      }
      for (const stop of ["download", "share", "Asks", "script", "force-push", "rules", "open"])
        assert(stops.includes(stop), stop);
      await page.getByRole("button", { name: "force-push" }).press("Enter");
      await sees(page, ".rule", "force-push");
      assert.equal(await focused(), "rules");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(16, 17, 22)");
    },
    { viewport: { width: 320, height: 640 }, colorScheme: "dark" },
  );
});
