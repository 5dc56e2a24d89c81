import { open, rm, stat, writeFile, type FileHandle } from "node:fs/promises";
import { onDisk } from "../storage/disk.js";
import { chunksOf, readerOf, readRange } from "./byte-readers.js";
import { decompressed } from "./compression/compressions.js";
import type { ByteReader, Input, ReadOptions } from "./format.js";

/** Reading an input of this size in pieces would take more requests than it saves bytes. */
const SMALL_BYTES = 1024 * 1024;

/** An input that is only borrowed. */
export interface LentInput {
  input: Input;
  release(): Promise<void>;
}

/** The content of an input, in a form that is cheap to read at any position. */
export async function seekable(input: Input, { scratchPath }: ReadOptions): Promise<LentInput> {
  if (input.settings.compressionFormat) {
    const path = scratchPath();
    await saveContent(input, path);
    return lendFile(input, path);
  }
  const whole = input.size <= SMALL_BYTES ? await readRange(input, 0, input.size) : undefined;
  const held = whole && { ...input, open: (start: number) => readerOf([whole.subarray(start)]) };
  return { input: held ?? input, release: async () => {} };
}

/** Writes the decompressed content of an input to a local file, and leaves none if it fails. */
async function saveContent(input: Input, path: string): Promise<void> {
  const content = decompressed(input, input.open(0));
  try {
    await onDisk(() => writeFile(path, chunksOf(content)));
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await content.close();
  }
}

/** A local file in place of `input`. Releasing it deletes it. */
export async function lendFile(input: Input, path: string): Promise<LentInput> {
  const { compressionFormat: _, ...settings } = input.settings;
  const { size } = await stat(path);
  return {
    input: { name: input.name, size, settings, open: (start) => fileReader(path, start) },
    release: () => rm(path, { force: true }),
  };
}

function fileReader(path: string, position: number): ByteReader {
  let file: FileHandle | undefined;
  return {
    read: (target) =>
      onDisk(async () => {
        const { bytesRead } = await (file ??= await open(path)).read(target, 0, target.length, position);
        position += bytesRead;
        return bytesRead;
      }),
    close: async () => file?.close(),
  };
}
