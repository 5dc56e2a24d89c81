import { defineConfig } from "vite";

export default defineConfig({
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../dist/dashboard",
    emptyOutDir: true,
    // The content security policy refuses a font that is written into a style sheet.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/v1": process.env.TALLYHOUSE_URL ?? "http://127.0.0.1:4180" } },
});
