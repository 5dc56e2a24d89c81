import type { Schemas } from "../../contract/schemas.js";
import { readerOf } from "../../formats/byte-readers.js";
import { checkSelection, pinSelection, type FoundObject } from "../selection.js";
import type { BatchSource, SourceContext } from "../source.js";
import { bucketOf } from "./bucket.js";

const TARGET = "source.connectionName";

type Ref = FoundObject & { connectionName: string };

/** Objects in a bucket, pinned by ETag. The connection is looked up for each read, so mending it reaches a blocked job. */
export const S3_SOURCE: BatchSource<Schemas["S3Source"], Ref> = {
  async accept(context, spec) {
    checkSelection(spec, await bucketOf(context, spec.connectionName, TARGET));
    return undefined;
  },

  async pin(context, spec) {
    const { connectionName } = spec;
    const inputs = await pinSelection(spec, await bucketOf(context, connectionName, TARGET));
    return inputs.map((input) => ({ ...input, ref: { ...input.ref, connectionName } }));
  },

  open: (context, { ref }, start) => readerOf(read(context, ref, start)),
};

async function* read(context: SourceContext, ref: Ref, start: number): AsyncGenerator<Buffer> {
  yield* (await bucketOf(context, ref.connectionName, TARGET)).read(ref, start);
}
