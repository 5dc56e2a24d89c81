import { createHash } from "node:crypto";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { readerOf } from "../formats/byte-readers.js";
import type { BatchSource } from "./source.js";

/** Records in the request itself. The ref is their text. */
export const INLINE: BatchSource<Schemas["InlineSource"], string> = {
  async accept(_, { data, formatSettings: { format, compressionFormat } = {} }) {
    if (compressionFormat || (format && format !== "nd-json" && format !== "csv")) {
      throw badArgument({
        target: "source.formatSettings",
        message: 'Inline data is plain text, so its format is "nd-json" or "csv".',
      });
    }
    if (/\p{Surrogate}/u.test(data)) {
      throw badArgument({
        target: "source.data",
        message: "It holds half of a surrogate pair, which is not a character.",
      });
    }
    return undefined;
  },

  async pin(_, { data, formatSettings }) {
    // The request's JSON has already been decoded, whatever encoding the spec names.
    const { encoding: _encoding, ...settings } = formatSettings ?? {};
    const digest = createHash("sha256").update(data).digest("hex");
    return [{ name: "inline", size: Buffer.byteLength(data), settings, digest, ref: data }];
  },

  open: (_, { ref }, start) => readerOf([Buffer.from(ref).subarray(start)]),
};
