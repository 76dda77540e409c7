// A client of `wasmapprove serve`. It asks whether a script may run, and runs nothing.
//
//     node examples/node/client.mjs 'git push origin main' --rules examples/team.rules
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [script = "git status", ...flags] = process.argv.slice(2);
const server = spawn("wasmapprove", ["serve", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
server.on("close", (code) => code !== 0 && process.exit(1));
const send = (message) => server.stdin.write(JSON.stringify(message) + "\n");

const pending = new Map();
let lastId = 0;
function call(method, params) {
  send({ id: ++lastId, method, params });
  return new Promise((resolve, reject) => pending.set(lastId, { resolve, reject }));
}

// Other people's text must not reach the terminal raw.
const show = (text) => text.replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

const keyboard = createInterface({ input: process.stdin });
const typed = keyboard[Symbol.asyncIterator]();
async function review({ command, reason }) {
  process.stderr.write(`${show(command)}\n${show(reason ?? "")}\nAllow? [y/N] `);
  return { decision: (await typed.next()).value === "y" ? "accept" : "decline" };
}

createInterface({ input: server.stdout }).on("line", async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (method === undefined) {
    error ? pending.get(id)?.reject(new Error(error.message)) : pending.get(id).resolve(result);
    pending.delete(id);
  } else if (method === "item/commandExecution/requestApproval") {
    send({ id, result: await review(params) });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "not supported" } }); // which denies
  }
});

const outcome = await call("action/approve", { action: { kind: "exec_command", command: ["bash", "-lc", script] } });
console.log(`${outcome.status} by ${outcome.by}${outcome.message ? ": " + show(outcome.message) : ""}`);
keyboard.close();
server.stdin.end();
