import { FileError } from "../../contract/errors.js";
import type { Origin } from "../../rejects/origin.js";
import { chunksOf } from "../byte-readers.js";
import { decompressed } from "../compression/compressions.js";
import { damaged } from "../compression/frames.js";
import type { ByteReader, Input, Part } from "../format.js";
import { Lookahead } from "../lookahead.js";
import type { FramedRecords } from "../text/framed.js";
import type { TextSpan } from "../text/text-batch.js";
import { counted } from "../text/text-file.js";
import { TOO_LARGE } from "../text/tokens.js";
import { findBlock, readBlock, readHeader, SYNC_BYTES, type Header } from "./container.js";
import { Cursor, DatumError } from "./cursor.js";
import { DatumReader } from "./datum.js";
import { parseSchema, SchemaError } from "./schema.js";

/** Files of one schema share its reader, which the JSON decoder then has to learn only once. */
export type DatumReaders = Map<string, DatumReader>;

/** Feeds the records of one part of an Avro file to the JSON decoder. A block belongs to the range in which it starts. */
export class AvroPartReader {
  datums!: DatumReader;
  #header!: Header;
  #content: ByteReader | undefined;
  #input!: Lookahead;
  /** Where in the file `#input` starts. */
  #origin = 0;
  #block = new Cursor(Buffer.alloc(0));
  #leftInBlock = 0;
  #records = 0;

  constructor(
    readonly part: Part,
    readonly index: number,
  ) {}

  async open(readers: DatumReaders): Promise<void> {
    const { input, range, report } = this.part;
    this.#read(decompressed(input, counted(input.open(0), range.start === 0 ? report : undefined)));
    const { schema } = (this.#header = await readHeader(this.#input));
    const key = `${input.settings.binaryAsString} ${schema}`;
    if (!readers.has(key)) readers.set(key, datumReader(schema, input));
    this.datums = readers.get(key)!;
    if (range.start > this.#input.position) {
      await this.close();
      this.#origin = range.exact ? range.start : range.start - SYNC_BYTES;
      this.#read(counted(input.open(this.#origin), report));
      if (!range.exact) await findBlock(this.#input, this.#header);
    }
    report.covered = { start: this.#position, end: this.#position };
  }

  /** Adds records and their span, and gives true once the part has no more. */
  async fill(framed: FramedRecords, spans: Omit<TextSpan, "layout">[], mostBytes: number): Promise<boolean> {
    const { batch } = framed;
    const { datums } = this;
    const [sourceName, layout] = [this.part.input.name, JSON.stringify(datums.layout)];
    const [from, offset] = [batch.count, this.#records + 1 - batch.count];
    const oversized = new Map<number, Uint8Array>();
    const locate = (record: number): Origin => {
      const raw = oversized.get(record) ?? batch.bytesOf(record);
      return { sourceName, layout, raw, recordNumber: record + offset };
    };
    const span = { part: this.index, from, to: from, byteOffset: 0, bytes: 0, locate };
    spans.push(span);
    try {
      while (!batch.full) {
        if (this.#leftInBlock === 0 && !(await this.#nextBlock())) return true;
        const start = this.#block.position;
        datums.next(this.#block);
        if (--this.#leftInBlock === 0 && this.#block.left > 0) throw new DatumError("a block has bytes to spare");
        if (datums.output.oversized) {
          oversized.set(batch.count, datums.output.text.slice());
          framed.addFlawed(TOO_LARGE);
        } else framed.add(datums.output.text, datums.layout);
        batch.full ||= batch.used >= mostBytes || oversized.size >= 16;
        this.#records++;
        span.to++;
        span.bytes += this.#block.position - start;
      }
      return false;
    } catch (error) {
      if (!(error instanceof DatumError)) throw error;
      throw damaged("Avro", `a record does not fit the file's schema, since ${error.message}`);
    }
  }

  async close(): Promise<void> {
    await this.#content?.close();
    this.#content = undefined;
  }

  get #position(): number {
    return this.#origin + this.#input.position;
  }

  #read(content: ByteReader): void {
    this.#input = new Lookahead(chunksOf((this.#content = content)));
  }

  async #nextBlock(): Promise<boolean> {
    const { range, report } = this.part;
    while (this.#position < (range.end ?? Infinity) && (await this.#input.fill(1))) {
      const { count, data } = await readBlock(this.#input, this.#header);
      report.covered!.end = this.#position;
      [this.#block, this.#leftInBlock] = [new Cursor(data), count];
      if (count > 0) return true;
      if (data.length > 0) throw new DatumError("a block has bytes to spare");
    }
    return false;
  }
}

function datumReader(schema: string, { settings }: Input): DatumReader {
  let blamed = "The Avro file's schema cannot be used";
  try {
    const written = parseSchema(schema);
    const { binaryAsString } = settings;
    if (settings.schema === undefined) return new DatumReader(written, { binaryAsString });
    blamed = "formatSettings.schema cannot be used on this file";
    return new DatumReader(written, { binaryAsString, readerSchema: parseSchema(settings.schema) });
  } catch (error) {
    throw error instanceof SchemaError ? new FileError(`${blamed}. ${error.message}`) : error;
  }
}
