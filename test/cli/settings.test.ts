import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { ensureKey } from "../../src/cli/keys.js";
import { localUrl, readSettings } from "../../src/cli/settings.js";
import { temporaryFolder } from "../support/sandbox.js";

test("with nothing set, or set empty, the service is private to this machine and keeps its data here", () => {
  const dataFolder = resolve("tallyhouse-data");
  const defaults = { host: "127.0.0.1", port: 4180, dataFolder, storage: dataFolder, localRoots: [], logLevel: "info" };
  expect(readSettings({})).toEqual(defaults);
  expect(readSettings({ TALLYHOUSE_HOST: "", TALLYHOUSE_PORT: "", REDIS_URL: "" })).toEqual(defaults);
});

test.each([
  ["TALLYHOUSE_PORT", "80a"],
  ["TALLYHOUSE_PORT", "65536"],
  ["TALLYHOUSE_HOST", "http://localhost:4180"],
  ["TALLYHOUSE_STORAGE", "gs://bucket"],
  ["TALLYHOUSE_STORAGE", "s3://"],
  ["TALLYHOUSE_LOCAL_ROOTS", "no-such-folder"],
  ["TALLYHOUSE_LOG_LEVEL", "loud"],
  ["TALLYHOUSE_RETENTION_DAYS", "0"],
  ["REDIS_URL", "localhost:6379"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(name);
});

test("a bad REDIS_URL is not repeated, since it may hold a password", () => {
  expect(() => readSettings({ REDIS_URL: "reddis://:hunter2@localhost" })).toThrow(/^(?!.*hunter2)/);
});

test("a service on every address is reached through loopback", () => {
  expect([localUrl("0.0.0.0", 1), localUrl("::", 1)]).toEqual(["http://127.0.0.1:1", "http://[::1]:1"]);
});

test("many first starts at once agree on one key, which only its owner can read", async () => {
  const folder = temporaryFolder();
  const settings = readSettings({ TALLYHOUSE_DATA_DIR: folder });
  const keys = await Promise.all(Array.from({ length: 20 }, () => ensureKey("admin", {}, settings)));
  expect([...new Set(keys)]).toEqual([expect.stringMatching(/^[0-9a-f]{64}$/)]);
  expect(readdirSync(folder)).toEqual(["admin.key"]);
  expect(statSync(join(folder, "admin.key")).mode & 0o777).toBe(0o600);
});

test("with S3 storage no key is made, since each machine would make another", async () => {
  const settings = readSettings({ TALLYHOUSE_DATA_DIR: temporaryFolder(), TALLYHOUSE_STORAGE: "s3://bucket/prefix" });
  await expect(ensureKey("secret", {}, settings)).rejects.toThrow("set TALLYHOUSE_SECRET_KEY");
  await expect(ensureKey("secret", { TALLYHOUSE_SECRET_KEY: "given" }, settings)).resolves.toBe("given");
});
