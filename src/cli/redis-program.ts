import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { CommandError } from "./exit.js";
import { cacheFolder, findOnPath, installFromCondaForge, installOnce, isInstalled, runProgram } from "./programs.js";
import type { Environment } from "./settings.js";

export interface RedisProgram {
  path: string;
  /** What it needs beyond the usual environment. */
  env: Environment;
}

/** A package manager that can put a server in a folder without a system-wide install. */
interface Fetcher {
  tool: string;
  folder: string;
  fetch(folder: string, env: Environment): Promise<unknown>;
  program(folder: string): Promise<RedisProgram>;
}

const FETCHERS: Fetcher[] = [
  {
    tool: "micromamba",
    folder: "valkey-server",
    fetch: (folder, env) => installFromCondaForge(folder, ["valkey-server"], env),
    program: async (folder) => ({ path: join(folder, "bin/valkey-server"), env: {} }),
  },
  { tool: "apt-get", folder: "redis-server", fetch: unpackDebianPackages, program: unpackedProgram },
];

/** Valkey or Redis: the one on `PATH`, else the one in the cache folder, fetched if this is the first time. */
export async function findRedis(env: Environment): Promise<RedisProgram> {
  const path = findOnPath("valkey-server", env) ?? findOnPath("redis-server", env);
  if (path) return { path, env: {} };

  const folderOf = (fetcher: Fetcher): string => join(cacheFolder(env), fetcher.folder);
  const cached = FETCHERS.find((fetcher) => isInstalled(folderOf(fetcher)));
  if (cached) return cached.program(folderOf(cached));

  for (const fetcher of FETCHERS.filter(({ tool }) => findOnPath(tool, env))) {
    const folder = folderOf(fetcher);
    console.error(`No Redis on this machine. Fetching one with ${fetcher.tool}, once, into ${folder}`);
    try {
      await installOnce(folder, async () => {
        await fetcher.fetch(folder, env);
        const program = await fetcher.program(folder);
        await runProgram(program.path, ["--version"], { env: { ...env, ...program.env } });
      });
      return await fetcher.program(folder);
    } catch (error) {
      console.error((error as Error).message.trim());
    }
  }
  throw new CommandError(`Tallyhouse needs Valkey or Redis. Set REDIS_URL, or install one:\n\n  ${installLine(env)}\n`);
}

async function unpackDebianPackages(folder: string, env: Environment): Promise<void> {
  const options = { cwd: folder, env };
  await mkdir(folder);
  await runProgram("apt-get", ["download", "redis-server", "redis-tools", "libjemalloc2", "liblzf1"], options);
  for (const archive of await readdir(folder)) {
    await runProgram("dpkg-deb", ["--extract", archive, "."], options);
    await rm(join(folder, archive));
  }
}

async function unpackedProgram(folder: string): Promise<RedisProgram> {
  const libraries = join(folder, "usr/lib");
  const platform = (await readdir(libraries)).find((name) => name.includes("-linux-")) ?? "";
  return { path: join(folder, "usr/bin/redis-server"), env: { LD_LIBRARY_PATH: join(libraries, platform) } };
}

function installLine(env: Environment): string {
  if (process.platform === "darwin") return "brew install valkey";
  if (findOnPath("dnf", env)) return "sudo dnf install valkey";
  if (findOnPath("pacman", env)) return "sudo pacman -S valkey";
  return "sudo apt-get update && sudo apt-get install redis-server";
}
