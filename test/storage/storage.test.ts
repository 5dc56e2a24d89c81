import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { FileError } from "../../src/contract/errors.js";
import { FolderStorage } from "../../src/storage/folder.js";
import { checkStorage } from "../../src/storage/open.js";
import { S3Storage } from "../../src/storage/s3/s3.js";
import type { Storage } from "../../src/storage/storage.js";
import { startS3 } from "../support/s3.js";
import { temporaryFolder } from "../support/sandbox.js";

const s3 = await startS3();

const STORES: [string, () => Storage][] = [
  ["a folder", () => new FolderStorage(temporaryFolder())],
  ["S3", () => new S3Storage(`s3://${s3.bucket}/${randomUUID()}/in here/`, temporaryFolder(), s3.config)],
];

async function readFrom(storage: Storage, key: string, start: number, step: number) {
  const reader = storage.open(key, start);
  const pieces = [];
  for (let count = step; count === step;) {
    const piece = Buffer.alloc(step);
    count = await reader.read(piece);
    pieces.push(piece.subarray(0, count));
  }
  expect(await reader.read(Buffer.alloc(1))).toBe(0);
  await reader.close();
  return Buffer.concat(pieces);
}

async function keysBelow(storage: Storage, prefix: string) {
  const found = [];
  for await (const { key, size } of storage.list(prefix)) found.push(`${key} ${size}`);
  return found.sort();
}

describe.each(STORES)("storage in %s", (_, open) => {
  test("gives back what was last written, and nothing once it is removed", async () => {
    const storage = open();
    await storage.write("a/b", Buffer.from("one"));
    await storage.write("a/b", Buffer.from("two"));
    expect(String(await storage.read("a/b"))).toBe("two");
    await storage.remove("a/b");
    await storage.remove("a/b");
    expect(await storage.read("a/b")).toBeUndefined();
    await expect(storage.open("a/b", 0).read(Buffer.alloc(1))).rejects.toThrow(FileError);
  });

  test("reads a large streamed object from any position", async () => {
    const storage = open();
    const content = randomBytes(17 * 1024 * 1024 + 5);
    await storage.write("large", Readable.from([content.subarray(0, 9), content.subarray(9)], { objectMode: false }));
    for (const start of [0, 9_000_001, content.length - 1, content.length, content.length + 1]) {
      expect((await readFrom(storage, "large", start, 1_000_003)).equals(content.subarray(start))).toBe(true);
    }
  });

  test("keeps an empty object", async () => {
    const storage = open();
    await storage.write("empty", Readable.from([], { objectMode: false }));
    expect(await storage.read("empty")).toHaveLength(0);
    expect(await readFrom(storage, "empty", 0, 10)).toHaveLength(0);
  });

  test.each([10, 9_000_000])(
    "keeps nothing of a stream that fails after %i bytes, and raises its error",
    async (size) => {
      const storage = open();
      const fault = new RangeError("too large");
      const failing = function* () {
        yield Buffer.alloc(size);
        throw fault;
      };
      await expect(storage.write("a/cut", Readable.from(failing(), { objectMode: false }))).rejects.toBe(fault);
      expect(await keysBelow(storage, "a")).toEqual([]);
    },
  );

  test("lets exactly one of many writers create a key", async () => {
    const storage = open();
    const won = await Promise.all([..."0123456789"].map((writer) => storage.create("log/1", Buffer.from(writer))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(String(await storage.read("log/1"))).toBe(String(won.indexOf(true)));
    expect(await checkStorage(storage)).toBeUndefined();
  });

  test("lists a folder, and neither what is deeper nor its neighbour whose name starts alike", async () => {
    const storage = open();
    for (const key of ["t/1/a", "t/1/deep/b", "t/10/c", "t/file"]) await storage.write(key, Buffer.from("xy"));
    expect(await keysBelow(storage, "t/1")).toEqual(["t/1/a 2"]);
    expect((await storage.folders("t")).sort()).toEqual(["1", "10"]);
    expect([await keysBelow(storage, "none"), await storage.folders("none")]).toEqual([[], []]);
  });

  test("publishes a scratch file, and lends it back as a local one", async () => {
    const storage = open();
    const scratch = storage.scratchPath();
    await writeFile(scratch, "rows");
    await storage.publish(scratch, "t/part");
    expect(existsSync(scratch)).toBe(false);
    const read = (paths: string[]) => Promise.all(paths.map((path) => readFile(path, "utf8")));
    expect(await storage.withLocalFiles(["t/part", "t/part"], read)).toEqual(["rows", "rows"]);
  });

  test("sweeps stale scratch files, but neither fresh ones nor an engine's empty spill folder", async () => {
    const storage = open();
    const [file, spill] = [storage.scratchPath(), storage.scratchPath()];
    await Promise.all([writeFile(file, "x"), mkdir(spill)]);
    await storage.sweepScratch(new Date(Date.now() - 60_000));
    expect(existsSync(file)).toBe(true);
    await storage.sweepScratch(new Date(Date.now() + 60_000));
    expect([existsSync(file), existsSync(spill)]).toEqual([false, true]);
  });

  test("refuses a key that could leave it", async () => {
    await expect(open().read("a/../../b")).rejects.toThrow("Not a storage key");
  });
});
