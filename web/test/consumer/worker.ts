import { compile } from "wasmapprove";
import { decide, rules } from "./decide.js";

compile([{ name: "a.rules", text: rules }])
  .then(({ bundle }) => decide(bundle))
  .then((answer) => postMessage(answer));
