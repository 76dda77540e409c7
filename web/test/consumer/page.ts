import { decide } from "./decide.js";

const output = document.querySelector("output") as HTMLOutputElement;
output.value = `page: ${await decide(await (await fetch("/policy.wasm")).arrayBuffer())}`;

document.querySelector("button")?.addEventListener("click", () => {
  new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }).onmessage = ({ data }) => {
    output.value = `worker: ${data}`;
  };
});
