import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { startChild, type Child } from "./child.js";
import { CommandError } from "./exit.js";
import type { RedisProgram } from "./redis-program.js";

/** The system allows 104 bytes on macOS and 108 on Linux. */
const SOCKET_PATH_BYTES = 100;

export const REDIS_READY = /ready to accept connections/i;

export function privateRedisUrl(dataFolder: string): string {
  return `unix://${socketPath(dataFolder)}`;
}

/** A server with no port, that only this user can reach, and that has every write on disk before it answers. */
export function startRedis(program: RedisProgram, dataFolder: string): Child {
  const options = {
    port: "0",
    unixsocket: socketPath(dataFolder),
    unixsocketperm: "600",
    dir: privateFolder(join(dataFolder, "redis")),
    appendonly: "yes",
    appendfsync: "always",
    save: "",
    "maxmemory-policy": "noeviction",
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  // Redis refuses to start under a locale that is not installed.
  return startChild(program.path, args, { env: { ...process.env, ...program.env, LC_ALL: "C" } });
}

/** In the data folder, unless that path is too long for a socket or would have to be escaped in a URL. */
function socketPath(dataFolder: string): string {
  const folder = realpathSync(dataFolder);
  const path = join(folder, "redis", "redis.sock");
  if (path.length <= SOCKET_PATH_BYTES && /^[\w./-]+$/.test(path)) return path;
  const name = createHash("sha256").update(folder).digest("hex").slice(0, 24);
  return join(privateFolder(`/tmp/tallyhouse-${process.getuid!()}`, { shared: true }), `${name}.sock`);
}

/** Where others can write too, one of them could have made the folder first, to stand in for our Redis. */
function privateFolder(path: string, { shared = false } = {}): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const { uid, mode } = lstatSync(path);
  if (shared && (uid !== process.getuid!() || (mode & 0o077) !== 0)) {
    throw new CommandError(`${path} is not private to this user. Remove it, or set a shorter TALLYHOUSE_DATA_DIR.`);
  }
  return path;
}
