import { grouped } from "../../contract/counts.js";
import { FileError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";

/** Passes on the content of a file of `storedBytes`, and stops one that was made to keep a worker busy for ever. */
export async function* withinExpansion(
  content: AsyncIterable<Uint8Array>,
  storedBytes: number,
): AsyncGenerator<Uint8Array> {
  let left = Math.max(LIMITS.expansionFloorBytes, LIMITS.expansion * storedBytes);
  for await (const chunk of content) {
    yield chunk.subarray(0, left);
    if ((left -= chunk.length) >= 0) continue;
    throw new FileError(
      `The file expands to more than ${LIMITS.expansionFloorBytes / 2 ** 20} MB and ${grouped(LIMITS.expansion)} times ` +
        "its size, which is the limit. If its content is real, load it uncompressed.",
    );
  }
}
