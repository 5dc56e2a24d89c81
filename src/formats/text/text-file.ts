import { Memory } from "../../engine/columns/memory.js";
import { Rewindable } from "../byte-readers.js";
import { decompressed } from "../compression/compressions.js";
import type { ByteReader, Input, PartReport } from "../format.js";
import { needsDecoding, Transcoder } from "./encoding.js";
import { guessFormat, refuseOtherContent, type Opening } from "./layout.js";
import { syntaxOf } from "./syntaxes.js";
import { skipByteOrderMark } from "./tokens.js";

const HEAD_BYTES = 1024 * 1024 - 64;

/** An input as UTF-8 text, with its head inspected and nothing of it used yet. */
export interface TextFile {
  text: Rewindable;
  opening: Opening;
  transcoder?: Transcoder;
}

export async function openText(input: Input, report?: PartReport): Promise<TextFile> {
  const { settings } = input;
  const content = decompressed(input, counted(input.open(0), report));
  const transcoder = needsDecoding(settings.encoding) ? new Transcoder(content, settings.encoding) : undefined;
  const text = new Rewindable(transcoder?.reader ?? content);
  const memory = new Memory();
  try {
    const buffer = memory.bytes(HEAD_BYTES + 16);
    const { length, complete } = await text.peek(buffer.bytes.subarray(0, HEAD_BYTES));
    buffer.bytes.fill(0, length, length + 8);
    const head = { ...buffer, name: input.name, length, complete, start: skipByteOrderMark(buffer.bytes, 0), memory };
    refuseOtherContent(head, settings);
    const format = settings.format ?? guessFormat(head);
    return { text, transcoder, opening: syntaxOf({ format }).inspect(head, { ...settings, format }) };
  } catch (error) {
    await text.close();
    throw error;
  } finally {
    memory.release();
  }
}

export function counted(reader: ByteReader, report: PartReport | undefined): ByteReader {
  return {
    async read(target) {
      const count = await reader.read(target);
      if (report) report.storedBytes += count;
      return count;
    },
    close: () => reader.close(),
  };
}
