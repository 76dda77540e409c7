// Builds dist/: the Go programs, the entry points and their types.

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";

const goroot = execFileSync("go", ["env", "GOROOT"], { encoding: "utf8" }).trim();
const goEnv = { ...process.env, GOOS: "js", GOARCH: "wasm", GOWASM: "satconv,signext" };
// Without inlining the downloads are a tenth smaller.
const goFlags = ["-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l"];

/** Provides the toolchain's wasm_exec.js as a function, so that it sets no globals. */
const wasmExec: Plugin = {
  name: "wasm_exec",
  setup(plugin) {
    plugin.onResolve({ filter: /^go:wasm_exec$/ }, () => ({ path: "wasm_exec.js", namespace: "go" }));
    plugin.onLoad({ filter: /^/, namespace: "go" }, ({ path }) => ({
      contents: `export function installGo(globalThis, setTimeout, console) {
        ${readFileSync(join(goroot, "lib/wasm", path), "utf8")}
        const { fs, Go } = globalThis;
        return Go;
      }`,
    }));
  },
};

/** Returns the licences of Go and of the modules that the programs link. */
function notices(): string {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}";
  const modules = execFileSync("go", ["list", "-deps", "-f", format, "./cmd/..."], { env: goEnv, encoding: "utf8" });
  return [...new Set([`Go\t${goroot}`, ...modules.trim().split("\n").sort()])]
    .map((line) => line.split("\t") as [string, string])
    .map(([name, dir]) => `${name}\n\n${readFileSync(join(dir, "LICENSE"), "utf8")}`)
    .join("\n\n");
}

/** Gives a program's memory the maximum that Go's linker leaves out. Nothing else bounds a rules file's. */
function capMemory(program: Buffer): Buffer {
  const memorySection = 5;
  const oneGiB = [0x80, 0x80, 0x01]; // in pages, as LEB128
  const sizeAt = (at: number) => program.subarray(at, at + 5).reduceRight((size, byte) => size * 128 + (byte & 127), 0);
  let at = 8;
  while (program.readUInt8(at) !== memorySection) at += 6 + sizeAt(at + 1); // Go pads each size to five bytes
  const end = at + 6 + sizeAt(at + 1);
  const section = [1, 1, ...program.subarray(at + 8, end), ...oneGiB]; // one memory, with a minimum and a maximum
  const header = [memorySection, section.length];
  return Buffer.concat([program.subarray(0, at), Buffer.from([...header, ...section]), program.subarray(end)]);
}

rmSync("dist", { recursive: true, force: true });
for (const name of ["evaluator", "compiler"]) {
  execFileSync("go", ["build", ...goFlags, "-o", `dist/${name}.wasm`, `./cmd/${name}`], {
    env: goEnv,
    stdio: "inherit",
  });
}
writeFileSync("dist/compiler.wasm", capMemory(readFileSync("dist/compiler.wasm")));

const common: BuildOptions = { bundle: true, format: "esm", target: "es2022", plugins: [wasmExec] };
await build({ ...common, entryPoints: ["src/index.ts"], outfile: "dist/index.js", minify: true });
await build({ ...common, entryPoints: ["src/index.ts"], outfile: "dist/node.js", platform: "node" });
await build({ ...common, entryPoints: ["src/bundle.ts"], outfile: "dist/bundle.js", minify: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "src"], { stdio: "inherit" });

copyFileSync("../LICENSE", "dist/LICENSE");
writeFileSync("dist/NOTICES", notices());
