import { findUploads, holdUploads, uploadNames, type Upload } from "../catalog/files.js";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import { settingsFor } from "../formats/formats.js";
import type { BatchSource, PinnedInput } from "./source.js";

/** A job keeps the files that it was given, whatever becomes of their names. The ref is a storage key. */
export const UPLOADED: BatchSource<Schemas["UploadedSource"], string> = {
  async accept({ stores, project }, { fileList, formatSettings }, holder) {
    const found = await findUploads(stores, project, fileList);
    const known = found.includes(undefined) ? await uploadNames(stores, project) : [];
    const firsts = new Map(fileList.map((name, index) => [name, index] as const).reverse());
    const problems = fileList.flatMap((name, index) => {
      const target = `source.fileList[${index}]`;
      if (!found[index]) return [{ target, message: `There is no uploaded file "${name}".${didYouMean(name, known)}` }];
      return firsts.get(name) === index
        ? []
        : [{ target, message: `The file "${name}" is listed twice, and would load twice.` }];
    });
    if (problems.length > 0) throw badArgument(...problems);
    const uploads = found as Upload[];
    if (holder) await holdUploads(stores, project, holder, uploads);
    return uploads.map((upload) => pin(upload, formatSettings));
  },

  open: ({ stores }, { ref }, start) => stores.storage.open(ref, start),
};

function pin(
  { name, sizeBytes, key, sha256, dataFormat, compressionFormat }: Upload,
  stated: Schemas["FormatSettings"] = {},
): PinnedInput<string> {
  const uploaded = { ...(dataFormat && { format: dataFormat }), ...(compressionFormat && { compressionFormat }) };
  return { name, size: sizeBytes, digest: sha256, ref: key, settings: settingsFor(name, { ...uploaded, ...stated }) };
}
