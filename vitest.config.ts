import { defineConfig } from "vitest/config";

/** Folders whose tests need something from outside the checkout, and the setting that provides it. */
const OPTIONAL = { conformance: "TALLYHOUSE_TEST_DATA", packaging: "TALLYHOUSE_TEST_PACKAGING" };

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: Object.entries(OPTIONAL).flatMap(([folder, setting]) => (process.env[setting] ? [] : `test/${folder}/**`)),
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/hooks.ts",
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
