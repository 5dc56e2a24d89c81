import { basename } from "node:path";
import { formatsOfName } from "../contract/file-names.js";

/** `a/orders.csv.gz` as `orders` and `.csv.gz`, without the characters that an upload's name cannot carry. */
export function splitFileName(path: string): { stem: string; extensions: string } {
  const name = basename(path).replace(/[\p{Cc}"\\]/gu, "_");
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
