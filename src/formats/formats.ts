import { formatsOfName } from "../contract/file-names.js";
import type { Schemas } from "../contract/schemas.js";
import { AVRO_FORMAT } from "./avro/avro.js";
import type { Format, FormatSettings } from "./format.js";
import { ORC_FORMAT } from "./orc/orc.js";
import { PARQUET_FORMAT } from "./parquet/parquet.js";
import { TEXT_FORMAT } from "./text/text-format.js";

const FILE_FORMATS: Record<Schemas["FileFormat"], Format> = {
  "nd-json": TEXT_FORMAT,
  csv: TEXT_FORMAT,
  parquet: PARQUET_FORMAT,
  orc: ORC_FORMAT,
  avro_ocf: AVRO_FORMAT,
};

export const FILE_FORMAT_NAMES = Object.keys(FILE_FORMATS);

/** Undefined if the settings name a format that no file can have. With none named, the text's first character decides. */
export function formatOf({ format }: FormatSettings): Format | undefined {
  const byName: Partial<Record<Schemas["Format"], Format>> = FILE_FORMATS;
  return byName[format ?? "nd-json"];
}

/** Fills in what a file's name implies, where `stated` leaves it open. */
export function settingsFor(fileName: string, stated: FormatSettings = {}): FormatSettings {
  const { dataFormat, compressionFormat } = formatsOfName(fileName);
  const format = stated.format ?? dataFormat;
  return { ...(format && { format }), ...(compressionFormat && { compressionFormat }), ...stated };
}
