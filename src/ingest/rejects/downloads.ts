import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import { stringifyJson } from "../../contract/json.js";
import type { Schemas } from "../../contract/schemas.js";
import { FORMULA_START } from "../../contract/spreadsheets.js";
import { fileWriter, layoutReader } from "../../formats/kept-records.js";
import { distinctLayouts } from "../../rejects/kept.js";
import { rejectPages } from "../../rejects/reader.js";
import type { StoredReject } from "../../rejects/reject.js";
import type { RejectFilter, RejectScope } from "../../rejects/scan.js";
import { presentReject } from "./presentation.js";

export interface Download {
  contentType: string;
  extension: string;
  chunks: AsyncIterable<string | Uint8Array>;
}

const FORMULA = new RegExp(FORMULA_START);
const POSITIONS = [
  "id",
  "state",
  "sourceName",
  "recordNumber",
  "lineNumber",
  "byteOffset",
  "partition",
  "offset",
] as const;
const ERROR_PARTS = { stages: "stage", codes: "code", columnNames: "columnName", messages: "message" } as const;

export async function downloadRejects(
  stores: Stores,
  scope: RejectScope,
  filter: RejectFilter,
  format: "ndjson" | "csv" | "raw",
): Promise<Download> {
  async function* chunks(
    start: string | Buffer,
    render: (page: StoredReject[]) => string | Buffer,
  ): Download["chunks"] {
    yield start;
    for await (const page of rejectPages(stores, scope, filter)) yield render(page);
  }
  if (format === "ndjson")
    return { contentType: "application/x-ndjson", extension: "ndjson", chunks: chunks("", asNdjson) };
  if (format === "csv") {
    // The byte order mark tells a spreadsheet that the file is UTF-8.
    const header = `\uFEFF${csvLine([...POSITIONS, ...Object.keys(ERROR_PARTS), "rawEncoding", "raw"])}`;
    const render = (page: StoredReject[]): string =>
      page.map((reject) => csvLine(cellsOf(presentReject(reject)))).join("");
    return { contentType: "text/csv; charset=utf-8", extension: "csv", chunks: chunks(header, render) };
  }

  const writers = (await distinctLayouts(stores, scope, filter)).map(layoutReader()).map(fileWriter);
  const [writer = fileWriter({})] = writers;
  if (writers.some(({ start, extension }) => extension !== writer.extension || !start.equals(writer.start))) {
    throw badArgument({
      target: "sourceName",
      message: "These records come from files with different headers or formats. Download those of one at a time.",
    });
  }
  const render = (page: StoredReject[]): Buffer => Buffer.concat(page.flatMap(({ origin }) => writer.line(origin.raw)));
  return { contentType: "application/octet-stream", extension: writer.extension, chunks: chunks(writer.start, render) };
}

function asNdjson(rejects: StoredReject[]): string {
  return rejects.map((reject) => `${stringifyJson(presentReject(reject))}\n`).join("");
}

function cellsOf(reject: Schemas["Reject"]): (string | number | undefined)[] {
  const errors = Object.values(ERROR_PARTS).map((part) => reject.errors.map((error) => error[part] ?? "").join("; "));
  return [...POSITIONS.map((name) => reject[name]), ...errors, reject.rawEncoding, reject.raw];
}

function csvLine(cells: (string | number | undefined)[]): string {
  const quote = (text: string): string => `"${(FORMULA.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return `${cells.map((cell) => (typeof cell === "string" ? quote(cell) : (cell ?? ""))).join(",")}\r\n`;
}
