import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ListObjectsV2CommandOutput, S3, S3ClientConfig } from "@aws-sdk/client-s3";
import { FileError, Outage } from "../../contract/errors.js";
import { Scratch } from "../disk.js";
import { checkedFolder, checkedKey } from "../keys.js";
import { goneMessage, type ObjectReader, type Storage, type StoredObject } from "../storage.js";
import { LocalCache } from "./cache.js";
import { connectS3, reasonOf, resumingChunks, statusOf } from "./client.js";

const PART_BYTES = 8 * 1024 * 1024;
const CACHE_BYTES = 4 * 1024 ** 3;
const CONFLICT_WAITS_MS = [0, 20, 100, 400];

/** Storage under `s3://bucket/prefix`. This machine's `dataFolder` holds only scratch files and copies. */
export class S3Storage implements Storage {
  readonly #bucket: string;
  /** Empty, or ends in a slash. */
  readonly #prefix: string;
  readonly #config: S3ClientConfig;
  readonly #scratch: Scratch;
  readonly #cache: LocalCache;
  #client: Promise<S3> | undefined;

  constructor(location: string, dataFolder: string, config: S3ClientConfig, cacheBytes = CACHE_BYTES) {
    const [bucket, ...folders] = location.slice("s3://".length).split("/").filter(Boolean);
    this.#bucket = bucket!;
    this.#prefix = folders.map((folder) => `${folder}/`).join("");
    this.#config = config;
    this.#scratch = new Scratch(join(dataFolder, "scratch"));
    this.#cache = new LocalCache(join(dataFolder, "cache"), this.#scratch, cacheBytes);
  }

  location(key: string): string {
    return `s3://${this.#bucket}/${this.#object(key).Key}`;
  }

  async read(key: string): Promise<Buffer | undefined> {
    const object = this.#object(key);
    return this.#ask(async (s3) => buffer((await s3.getObject(object)).Body as Readable), isMissing);
  }

  open(key: string, start: number): ObjectReader {
    const chunks = this.#chunks(key, start);
    let rest: Uint8Array = new Uint8Array(0);
    return {
      async read(target) {
        let filled = 0;
        while (filled < target.length) {
          const next = rest.length > 0 ? rest : (await chunks.next()).value;
          if (!next) break;
          const piece = next.subarray(0, target.length - filled);
          target.set(piece, filled);
          filled += piece.length;
          rest = next.subarray(piece.length);
        }
        return filled;
      },
      close: async () => void (await chunks.return()),
    };
  }

  async write(key: string, content: Uint8Array | Readable): Promise<void> {
    const params = { ...this.#object(key), Body: content };
    // It may fail before the upload begins to read it; reading it then raises that error.
    if (content instanceof Readable) content.on("error", () => {});
    const { Upload } = await import("@aws-sdk/lib-storage");
    const isOwnFault = (error: unknown): boolean => content instanceof Readable && error === content.errored;
    await this.#ask((client) => new Upload({ client, params, partSize: PART_BYTES }).done(), isOwnFault);
    if (content instanceof Readable && content.errored) throw content.errored;
  }

  async create(key: string, content: Uint8Array): Promise<boolean> {
    const request = { ...this.#object(key), Body: content, IfNoneMatch: "*" };
    for (const wait of CONFLICT_WAITS_MS) {
      if (wait > 0) await sleep(wait);
      let refusal: number | undefined;
      const isRefusal = (error: unknown): boolean => (refusal = statusOf(error)) === 412 || refusal === 409;
      if (await this.#ask((s3) => s3.putObject(request), isRefusal)) return true;
      // 409 says that another write was under way, not that it succeeded: the key may still be free.
      if (refusal === 412) return false;
    }
    throw new Outage(`The store keeps answering that another write to ${this.location(key)} is under way.`);
  }

  async *list(prefix: string): AsyncIterable<StoredObject> {
    for await (const { Contents = [] } of this.#pages(prefix)) {
      for (const { Key, Size, LastModified } of Contents) {
        yield { key: Key!.slice(this.#prefix.length), size: Size!, modified: LastModified! };
      }
    }
  }

  async folders(prefix: string): Promise<string[]> {
    const names = [];
    for await (const { CommonPrefixes = [] } of this.#pages(prefix)) {
      names.push(...CommonPrefixes.map(({ Prefix }) => Prefix!.split("/").at(-2)!));
    }
    return names;
  }

  async remove(key: string): Promise<void> {
    const object = this.#object(key);
    await this.#ask((s3) => s3.deleteObject(object));
    await this.#cache.forget(this.location(key));
  }

  scratchPath(): string {
    return this.#scratch.path();
  }

  async sweepScratch(before: Date): Promise<void> {
    await this.#scratch.sweep(before);
    await this.#cache.trim(before);
  }

  async publish(scratchPath: string, key: string): Promise<void> {
    const content = createReadStream(scratchPath, { highWaterMark: 1024 * 1024 });
    await this.write(key, content).finally(() => content.destroy());
    await rm(scratchPath);
  }

  withLocalFiles<T>(keys: string[], use: (paths: string[]) => Promise<T>): Promise<T> {
    const objects = keys.map((key) => ({ location: this.location(key), download: () => this.#chunks(key, 0) }));
    return this.#cache.lend(objects, use);
  }

  #chunks(key: string, start: number): AsyncGenerator<Buffer, void> {
    const request = async (position: number): Promise<unknown> => {
      const range = { ...this.#object(key), Range: `bytes=${position}-` };
      let gone = false;
      const isEnd = (error: unknown): boolean => (gone = isMissing(error)) || statusOf(error) === 416;
      const reply = await this.#ask((s3) => s3.getObject(range), isEnd);
      if (gone) throw new FileError(goneMessage(key));
      return reply?.Body;
    };
    return resumingChunks(request, start, (error) => this.#outage(error));
  }

  async *#pages(prefix: string): AsyncIterable<ListObjectsV2CommandOutput> {
    const request = { Bucket: this.#bucket, Prefix: `${this.#prefix}${checkedFolder(prefix)}/`, Delimiter: "/" };
    let page: ListObjectsV2CommandOutput | undefined;
    do {
      page = await this.#ask((s3) => s3.listObjectsV2({ ...request, ContinuationToken: page?.NextContinuationToken }));
      yield page!;
    } while (page!.IsTruncated);
  }

  /** Undefined after an error that the caller expects. Any other, a refused key included, is for an operator to mend. */
  async #ask<T>(request: (s3: S3) => Promise<T>, expected?: (error: unknown) => boolean): Promise<T | undefined> {
    try {
      return await request(await (this.#client ??= connectS3(this.#config)));
    } catch (error) {
      if (expected?.(error)) return undefined;
      throw this.#outage(error);
    }
  }

  #outage(cause: unknown): Outage {
    return new Outage(`The store at s3://${this.#bucket}/${this.#prefix} cannot be used (${reasonOf(cause)}).`, {
      cause,
    });
  }

  #object(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#bucket, Key: this.#prefix + checkedKey(key) };
  }
}

/** Not any 404: a bucket that is gone must not look like an empty one. */
function isMissing(error: unknown): boolean {
  return (error as Error).name === "NoSuchKey";
}
