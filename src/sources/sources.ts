import { badArgument, FileError } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import type { Format, Input } from "../formats/format.js";
import { FILE_FORMAT_NAMES, formatOf } from "../formats/formats.js";
import { DIRECTORY } from "./directory.js";
import { INLINE } from "./inline.js";
import { REJECTS } from "./rejects.js";
import { S3_SOURCE } from "./s3/s3.js";
import type { BatchSource, PinnedInput, SourceContext } from "./source.js";
import { TABLE } from "./table.js";
import { UPLOADED } from "./uploaded.js";

export type SourceSpec = Schemas["BatchSource"];
export type SourceType = SourceSpec["type"];

const BATCH_SOURCES: { [Type in SourceType]: BatchSource<Extract<SourceSpec, { type: Type }>, unknown> } = {
  uploaded: UPLOADED,
  inline: INLINE,
  directory: DIRECTORY,
  s3: S3_SOURCE,
  table: TABLE,
  rejects: REJECTS,
};

function sourceOf(type: SourceType): BatchSource<SourceSpec, unknown> {
  return BATCH_SOURCES[type];
}

export async function acceptSource(
  context: SourceContext,
  spec: SourceSpec,
  holder?: string,
): Promise<PinnedInput[] | undefined> {
  const source = sourceOf(spec.type);
  if (!source.format && !formatOf(spec.formatSettings ?? {})) {
    const message = `A file cannot have the format "${spec.formatSettings?.format}". Use one of ${FILE_FORMAT_NAMES.join(", ")}.`;
    throw badArgument({ target: "source.formatSettings", message });
  }
  formatOf(spec.formatSettings ?? {})?.check?.(spec.formatSettings!);
  return source.accept(context, spec, holder);
}

export function pinInputs(context: SourceContext, spec: SourceSpec): Promise<PinnedInput[]> {
  return sourceOf(spec.type).pin!(context, spec);
}

/** Opens the inputs of one source. Inputs that get the same format can be read together. */
export function inputOpener(
  context: SourceContext,
  type: SourceType,
): (pinned: PinnedInput) => { input: Input; format: Format } {
  const source = sourceOf(type);
  const own = source.format?.(context);
  return (pinned) => {
    const open: Input["open"] = (start) => {
      if (pinned.error !== undefined) throw new FileError(pinned.error);
      return source.open(context, pinned, start + (pinned.entry?.offset ?? 0));
    };
    return { input: { ...pinned, open }, format: own ?? formatOf(pinned.settings)! };
  };
}
