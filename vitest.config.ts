import { delimiter } from "node:path";
import { defineConfig } from "vitest/config";
import { findOnPath } from "./src/cli/programs.js";

const { env } = process;

/** Folders whose tests need something from outside the checkout, and the setting that provides it. */
const OPTIONAL = { conformance: "TALLYHOUSE_TEST_DATA", packaging: "TALLYHOUSE_TEST_ALL" };

const KAFKA = ["streams/{faults,kafka,schemas}", "operations/scale-out"];

/** Programs that only a system-wide install provides, and the tests that run them. */
const PROGRAMS = {
  micromamba: [...KAFKA, "faults/*", "storage/*", "sources/s3", "formats/{compression,every-format,typed}"],
  java: KAFKA,
  openssl: ["streams/faults"],
  mosquitto: ["streams/mqtt"],
  chromium: env.TALLYHOUSE_TEST_CHROMIUM ? [] : ["dashboard/{loading,session,table-life}"],
  curl: ["cli/readme"],
};

const PATH = [env.PATH, "/usr/sbin"].join(delimiter);
const missing = Object.entries(PROGRAMS).filter(
  ([name, tests]) => !env.TALLYHOUSE_TEST_ALL && tests.length > 0 && !findOnPath(name, { PATH }),
);
for (const [name] of missing) console.warn(`The tests that need ${name} are left out, since it is not on PATH.`);

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: [
      ...Object.entries(OPTIONAL).flatMap(([folder, setting]) => (env[setting] ? [] : `test/${folder}/**`)),
      ...missing.flatMap(([, tests]) => tests.map((name) => `test/${name}.test.ts`)),
    ],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/hooks.ts",
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
