import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badUsage } from "./exit.js";
import type { Environment, Settings } from "./settings.js";

const KEYS = {
  admin: { setting: "TALLYHOUSE_ADMIN_KEY", file: "admin.key" },
  secret: { setting: "TALLYHOUSE_SECRET_KEY", file: "secret.key" },
} as const;

type KeyName = keyof typeof KEYS;

/** The key from its setting, else from the data folder, if either has it. */
export async function findKey(name: KeyName, env: Environment, dataFolder: string): Promise<string | undefined> {
  const { setting, file } = KEYS[name];
  if (env[setting]) return checkKey(env[setting], setting);
  const path = join(dataFolder, file);
  return existsSync(path) ? checkKey((await readFile(path, "utf8")).trim(), path) : undefined;
}

/** The key, made and kept in the data folder if this is the first start. */
export async function ensureKey(name: KeyName, env: Environment, settings: Settings): Promise<string> {
  const { setting, file } = KEYS[name];
  if (!env[setting] && settings.storage.startsWith("s3://")) {
    throw badUsage(
      `With S3 storage, set ${setting} to the same value on every machine. Make one with: openssl rand -hex 32`,
    );
  }
  const key = await findKey(name, env, settings.dataFolder);
  if (key !== undefined) return key;
  await createOnce(join(settings.dataFolder, file), `${randomBytes(32).toString("hex")}\n`);
  return ensureKey(name, env, settings);
}

/** A key travels in a header, as the user name of `curl -u KEY:`, and in the dashboard's link. */
export function checkKey(key: string, origin: string): string {
  if (/^[!-9;-~]+$/.test(key)) return key;
  throw badUsage(`${origin} does not hold a usable key. Use ASCII letters, digits and punctuation other than ":".`);
}

/** The file appears whole or not at all, and of two starts at once the first one wins. */
async function createOnce(path: string, content: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, content, { mode: 0o600, flush: true });
  try {
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    await rm(draft);
  }
}
