import { mkdirSync } from "node:fs";
import type * as fs from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { openStores } from "../../src/catalog/stores.js";
import { pinInputs } from "../../src/sources/sources.js";
import { startService } from "../support/service.js";

// A folder's mode would not stop tests that run as root.
vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof fs>();
  const denied = Object.assign(new Error("permission denied"), { code: "EACCES" });
  const readdir = (path: string, options: any) =>
    path.includes("lost+found") ? Promise.reject(denied) : real.readdir(path, options);
  return { ...real, readdir };
});

const service = await startService({ workers: 0 });
const stores = openStores(service.settings);
afterAll(stores.close);

test("a folder that the service may not list is refused by its name", async () => {
  mkdirSync(join(service.localRoot, "lost+found"));
  await service.post("/connections", { name: "disk", type: "directory", path: service.localRoot });
  const pinning = pinInputs(
    { stores, project: "default" },
    { type: "directory", connectionName: "disk", pattern: "**/*" },
  );
  await expect(pinning).rejects.toMatchObject({
    code: "BadArgument",
    message: expect.stringContaining('"lost+found/"'),
  });
});
