import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  base: "./", // any directory of any static host will do
  resolve: { alias: { wasmapprove: fileURLToPath(new URL("../dist/index.js", import.meta.url)) } },
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 600 },
});
