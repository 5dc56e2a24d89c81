import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { mkdir, open, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "./settings.js";

export const runProgram = promisify(execFile);

export function findOnPath(name: string, env: Environment): string | undefined {
  return (env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, name))
    .find((path) => existsSync(path) && statSync(path).isFile());
}

export function cacheFolder(env: Environment): string {
  return resolve(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tallyhouse");
}

export function isInstalled(folder: string): boolean {
  return existsSync(join(folder, ".installed"));
}

/** Has `install` make `folder`, unless that has been done. Processes take turns, and a half-made folder is made again. */
export async function installOnce(folder: string, install: () => Promise<unknown>): Promise<void> {
  if (isInstalled(folder)) return;
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const lock = await open(`${folder}.lock`, "a");
  try {
    const { waitForLock } = await import("fs-native-extensions");
    await waitForLock(lock.fd);
    if (isInstalled(folder)) return;
    await rm(folder, { recursive: true, force: true });
    await install();
    await writeFile(join(folder, ".installed"), "");
  } finally {
    await lock.close();
  }
}

/** `args` are package specs and micromamba's own options. */
export function installFromCondaForge(folder: string, args: string[], env: Environment): Promise<unknown> {
  const create = ["create", "--yes", "--quiet", "--prefix", folder, "--override-channels", "-c", "conda-forge"];
  return runProgram("micromamba", [...create, ...args], { env });
}
