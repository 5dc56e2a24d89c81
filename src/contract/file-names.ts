import type { Schemas } from "./schemas.js";

const FORMATS = new Map<string, Schemas["FileFormat"]>([
  ["json", "nd-json"],
  ["ndjson", "nd-json"],
  ["jsonl", "nd-json"],
  ["csv", "csv"],
  ["tsv", "csv"],
  ["parquet", "parquet"],
  ["orc", "orc"],
  ["avro", "avro_ocf"],
]);

const COMPRESSIONS = new Map<string, Schemas["Compression"]>([
  ["gz", "gz"],
  ["gzip", "gz"],
  ["bz2", "bz2"],
  ["xz", "xz"],
  ["zst", "zstd"],
  ["zstd", "zstd"],
  ["sz", "sz"],
  ["zip", "zip"],
]);

/** What a name such as `orders.csv.gz` says of its file. */
export function formatsOfName(name: string): Pick<Schemas["File"], "dataFormat" | "compressionFormat"> {
  const [last = "", before = ""] = name.toLowerCase().split(".").slice(1).reverse();
  const compressionFormat = COMPRESSIONS.get(last);
  return { dataFormat: FORMATS.get(compressionFormat ? before : last), compressionFormat };
}
