import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { Storage } from "../storage/storage.js";
import { decodeEntry, encodeEntry } from "./entries.js";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const CHECK_KEY = "secret-key-check.json";

/** `context` is not stored, but must be the same to decrypt, which ties a secret to what it belongs to. */
export function encrypt(secretKey: string, text: string, context: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, deriveKey(secretKey), nonce).setAAD(Buffer.from(context));
  const encrypted = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString("base64");
}

/** Undefined if the key or the context is another, or the bytes were changed. */
export function decrypt(secretKey: string, sealed: string, context: string): string | undefined {
  const bytes = Buffer.from(sealed, "base64");
  try {
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv(CIPHER, deriveKey(secretKey), nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

/** The first process to use a storage settles its secret key. For any other key, this says what is wrong. */
export async function checkSecretKey(storage: Storage, secretKey: string): Promise<string | undefined> {
  let entry = await storage.read(CHECK_KEY);
  if (!entry) {
    await storage.create(CHECK_KEY, Buffer.from(encodeEntry({ sealed: encrypt(secretKey, "", CHECK_KEY) })));
    entry = (await storage.read(CHECK_KEY))!;
  }
  const { sealed } = decodeEntry<{ sealed: string }>(entry.toString());
  if (decrypt(secretKey, sealed, CHECK_KEY) !== undefined) return undefined;
  return (
    "TALLYHOUSE_SECRET_KEY is not the key that this storage was set up with. Set the right one; or, if it is lost, " +
    `delete ${storage.location(CHECK_KEY)} and create the connections again.`
  );
}

function deriveKey(secretKey: string): Buffer {
  return Buffer.from(hkdfSync("sha256", secretKey, "", "tallyhouse connection secrets", 32));
}
