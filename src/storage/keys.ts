import assert from "node:assert";

/** Keys are made from ids, so one that could leave the store is a bug, and stops here. */
export function checkedKey(key: string): string {
  const sound = key.split("/").every((part) => part !== "" && part !== "." && part !== ".." && !/[\\\0]/.test(part));
  assert(sound, `Not a storage key: ${JSON.stringify(key)}`);
  return key;
}

/** A folder may be named with or without its closing slash. */
export function checkedFolder(prefix: string): string {
  return checkedKey(prefix.replace(/\/$/, ""));
}
