import { createGunzip, createInflateRaw, type Gunzip } from "node:zlib";
import { FileError } from "../../contract/errors.js";

/**
 * Every member of a gzip file. Node's stream stops without a word at the zeros that some tools pad members with, and a
 * pipeline drops what it has buffered when the input turns out to be cut, so the stream is driven by hand.
 */
export async function* gunzip(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let stream: Gunzip | undefined;
  try {
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        if (!stream) {
          const start = chunk.findIndex((byte) => byte !== 0);
          if (start < 0) break;
          chunk = chunk.subarray(start);
          stream = createGunzip({ chunkSize: 1024 * 1024 });
        }
        const before = stream.bytesWritten;
        yield* outputOf(stream, (gzip, done) => gzip.write(chunk, (error) => error ?? done()));
        chunk = chunk.subarray(stream.bytesWritten - before);
        if (chunk.length > 0) stream = void stream.destroy();
      }
    }
    if (stream && !stream.readableEnded) yield* outputOf(stream, (gzip, done) => gzip.once("end", done).end());
  } finally {
    stream?.destroy();
  }
}

/** Bare Deflate data, as far as it is sound. It has no checksum, so only the caller can tell whether that was all. */
export async function* inflate(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const stream = createInflateRaw({ chunkSize: 1024 * 1024 });
  try {
    for await (const chunk of chunks) {
      const before = stream.bytesWritten;
      try {
        yield* outputOf(stream, (zlib, done) => zlib.write(chunk, (error) => error ?? done()));
      } catch {
        return;
      }
      if (stream.bytesWritten - before < chunk.length) return;
    }
  } finally {
    stream.destroy();
  }
}

/** What the stream gives out until `feed` reports that it is done, with one piece at a time in memory. */
async function* outputOf(stream: Gunzip, feed: (stream: Gunzip, done: () => void) => void): AsyncGenerator<Buffer> {
  let finished = false;
  let failure: Error | undefined;
  let wake = (): void => {};
  const onReadable = (): void => wake();
  const onError = (error: Error): void => {
    failure = error;
    wake();
  };
  stream.on("readable", onReadable).removeAllListeners("error").on("error", onError);
  feed(stream, () => {
    finished = true;
    wake();
  });
  for (;;) {
    const piece = stream.read() as Buffer | null;
    if (piece) yield piece;
    else if (failure) throw new FileError(explain(failure));
    else if (finished) return void stream.off("readable", onReadable);
    else await new Promise<void>((resolve) => (wake = resolve));
  }
}

function explain({ message }: Error): string {
  return message === "unexpected end of file"
    ? "The gzip data ends too early: the file was cut short."
    : `The file is not gzip, or is damaged (${message}).`;
}
