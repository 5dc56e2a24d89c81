import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { connectRedis } from "../../src/catalog/stores.js";
import { installOnce } from "../../src/cli/programs.js";
import { findRedis } from "../../src/cli/redis-program.js";
import { temporaryFolder } from "../support/sandbox.js";
import { startTestRedis } from "../support/service.js";

test.each(["data", "it's a földer", "long".repeat(40)])(
  "the private Redis in %s has no port, is closed to other users, and loses no write to kill -9",
  async (name) => {
    const folder = join(temporaryFolder(), name);
    mkdirSync(folder);
    const server = await startTestRedis(folder);
    const redis = connectRedis({ redisUrl: server.url }).on("error", () => {});
    const setting = async (name) => (await redis.config("GET", name))[1];

    expect(await Promise.all(["port", "appendfsync", "maxmemory-policy"].map(setting))).toEqual([
      "0",
      "always",
      "noeviction",
    ]);
    const socket = server.url.slice("unix://".length);
    expect(statSync(dirname(socket)).mode & 0o077).toBe(0);
    await redis.set("kept", "yes");
    await server.restart();
    expect(await redis.get("kept")).toBe("yes");
    redis.disconnect();
    rmSync(socket);
  },
);

test("a Redis on PATH is used as it is", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "redis-server"), "", { mode: 0o755 });
  expect((await findRedis({ PATH: folder })).path).toBe(join(folder, "redis-server"));
});

test("with no Redis and no way to fetch one, the message has the line to run", async () => {
  const env = { PATH: temporaryFolder(), XDG_CACHE_HOME: temporaryFolder() };
  await expect(findRedis(env)).rejects.toThrow(/Set REDIS_URL, or install one:\s+(sudo apt-get|brew) .*install/);
});

test("a program is fetched once however many ask, and again if the fetch broke off", async () => {
  const folder = join(temporaryFolder(), "program");
  let fetches = 0;
  const fetch = async () => {
    mkdirSync(folder);
    if (++fetches === 1) throw new Error("cut off");
  };
  await expect(installOnce(folder, fetch)).rejects.toThrow("cut off");
  await Promise.all([1, 2, 3].map(() => installOnce(folder, fetch)));
  expect(fetches).toBe(2);
});
