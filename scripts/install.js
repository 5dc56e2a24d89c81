// Installs the locked packages unless they are there. It runs before anything is installed, so it imports none of them.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";

/** @type {(path: string) => Record<string, { version?: string, optional?: boolean, devOptional?: boolean }>} */
const packagesIn = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {});

const installed = packagesIn("node_modules/.package-lock.json");
const isStale = Object.entries(packagesIn("package-lock.json")).some(
  ([path, { version, optional }]) => path !== "" && !optional && installed[path]?.version !== version,
);
// `npm ci` empties the folder, and a linked one belongs to another checkout too.
const isLinked = lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink();

if (isStale && !isLinked) {
  console.error("Installing packages");
  const { status } = spawnSync(
    "npm",
    ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
    {
      stdio: ["ignore", process.stderr, process.stderr],
    },
  );
  process.exitCode = status ?? 1;
}
