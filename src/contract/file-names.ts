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

/** `a/orders.csv.gz` as `orders` and `.csv.gz`, without the characters that an upload's name cannot carry. */
export function splitFileName(path: string): { stem: string; extensions: string } {
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/[\p{Cc}"\\]/gu, "_");
  const { compressionFormat } = formatsOfName(name);
  const { index } = (compressionFormat ? /(\.[a-z]\w*)?\.\w+$/i : /(\.[a-z]\w*)?$/i).exec(name)!;
  return { stem: name.slice(0, index), extensions: name.slice(index) };
}

/** `Sales Report (Q1).csv.gz` as `sales_report_q1`. */
export function tableNameFor(path: string): string {
  const words = splitFileName(path)
    .stem.normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join("_") ?? "data";
}
