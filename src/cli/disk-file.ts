import { createReadStream, statSync } from "node:fs";
import { Readable } from "node:stream";

/**
 * A file on disk that `FormData` reads as it is sent. `openAsBlob` cannot serve: it reports the size of a file of 4 GB
 * or more modulo 2^32, and tells nothing of its progress. A file that grows meanwhile is sent as it was.
 */
export function diskFile(path: string, name: string, onProgress: (share: number) => void): File {
  const { size } = statSync(path);
  function stream(): unknown {
    const source = createReadStream(path, { end: Math.max(size - 1, 0), highWaterMark: 1024 * 1024 });
    return Readable.toWeb(
      source.on("data", () => onProgress(source.bytesRead / size)),
      { strategy: { highWaterMark: 2 } },
    );
  }
  return Object.defineProperties(new File([], name), { size: { value: size }, stream: { value: stream } });
}
