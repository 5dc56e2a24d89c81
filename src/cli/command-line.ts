import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { packagePath } from "../contract/package.js";
import { findOnPath } from "./programs.js";
import type { Environment } from "./settings.js";

export const MAIN_SCRIPT = packagePath("dist/src/cli/main.js");

/** A command that works when it is pasted into a shell in the current folder, however this process was started. */
export function commandLine(env: Environment, ...args: string[]): string {
  return [...programWords(env), ...args].map(shellWord).join(" ");
}

export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_./:@%+,-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function programWords(env: Environment): string[] {
  const found = findOnPath("tallyhouse", env);
  // npm adds such folders to the PATH of what it runs, so the user's shell may not have them.
  const isOnPath = found && !found.includes("node_modules/.bin/") && realpathSync(found) === MAIN_SCRIPT;
  if (isOnPath) return ["tallyhouse"];
  const started = found && realpathSync(found) === MAIN_SCRIPT ? found : (process.argv[1] ?? MAIN_SCRIPT);
  const nearby = relative(".", started);
  const path = nearby.startsWith("..") ? started : nearby;
  return path.endsWith(".js") ? ["node", path] : [path.includes("/") ? path : `./${path}`];
}
