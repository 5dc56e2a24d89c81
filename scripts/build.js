// Brings dist/ up to date: the service and the dashboard, and the further parts named as arguments.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";

/** Whatever is started as a process, or is imported by users. */
const ENTRY_POINTS = [
  "src/formats/orc/clickhouse-process.ts",
  "src/cli/main.ts",
  "src/client/client.ts",
  "workers/alone-process.ts",
];
const THREAD = "workers/thread.ts";

/** @type {Record<string, { inputs: string[], outputs: string[], build: () => Promise<unknown> | unknown }>} */
const PARTS = {
  service: {
    inputs: ["src", "workers"],
    outputs: ["dist/src", "dist/workers"],
    async build() {
      // Hundreds of small modules would add a third to the start of each process and thread. Lazy imports stay lazy.
      const chunkFileNames = "src/chunks/[name]-[hash].js";
      await compile(ENTRY_POINTS, { chunkFileNames });
      // V8 folds into a hot loop only what stands in the same file, so all that a thread loads at once goes into one.
      await compile([THREAD], { chunkFileNames, codeSplitting: { groups: [{ name: "thread", tags: ["$initial"] }] } });
      chmodSync("dist/src/cli/main.js", 0o755);
    },
  },
  dashboard: {
    inputs: ["dashboard", "src/client", "src/contract"],
    outputs: ["dist/dashboard"],
    build: () => run("vite", "build", "dashboard", "--logLevel", "warn"),
  },
  types: {
    inputs: ["src/client", "src/contract"],
    outputs: ["dist/types"],
    build: () => run("tsc", "--project", "scripts/tsconfig.client.json"),
  },
  bench: {
    inputs: ["bench", "test/support", "src"],
    outputs: ["dist/modules"],
    build: () => compile(["bench", "test/support", "src"], { dir: "dist/modules", preserveModules: true }),
  },
};

/** @type {(paths: string[]) => string[]} */
function filesIn(paths) {
  return paths
    .filter((path) => existsSync(path) && !path.endsWith("node_modules"))
    .flatMap((path) => (statSync(path).isFile() ? path : filesIn(readdirSync(path).map((name) => join(path, name)))));
}

/** @type {(paths: string[]) => string} */
function fingerprint(paths) {
  const hash = createHash("sha1");
  for (const file of filesIn([...paths, "scripts", "package-lock.json"])) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

/** @type {(paths: string[], output: import("rolldown").OutputOptions) => Promise<void>} */
async function compile(paths, output) {
  const { build } = await import("rolldown");
  const files = filesIn(paths).filter((file) => /(?<!\.d)\.ts$/.test(file));
  await build({
    input: Object.fromEntries(files.map((file) => [file.replace(/\.ts$/, ""), `./${file}`])),
    external: (name) => !name.startsWith(".") && !isAbsolute(name),
    platform: "node",
    optimization: { inlineConst: { mode: "all", pass: 3 } },
    output: { dir: "dist", sourcemap: true, ...output },
  });
}

/** Standard output is left to whatever runs the build: `npm pack --json` writes its answer there. */
function run(/** @type {string} */ tool, /** @type {string[]} */ ...args) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: "production" };
  execFileSync(join("node_modules/.bin", tool), args, { env, stdio: ["ignore", process.stderr, process.stderr] });
}

mkdirSync("dist/built", { recursive: true });
for (const [name, { inputs, outputs, build }] of Object.entries(PARTS)) {
  if (!["service", "dashboard", ...process.argv.slice(2)].includes(name)) continue;
  const stamp = join("dist/built", name);
  const current = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) continue;
  for (const path of [stamp, ...outputs]) rmSync(path, { recursive: true, force: true });
  await build();
  writeFileSync(stamp, current);
}
