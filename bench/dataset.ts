import { createHash } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { checksumFor } from "./checksums.js";
import { seededRandom, type Format, type MadeRecord, type Workload } from "./workloads/workload.js";

const SEED = 1;
const LINES_PER_WRITE = 2000;

/** A workload's files in one format, and the right answer. */
export interface Dataset {
  format: Format;
  /** Where the files are not text, but were made from it. */
  typed?: "Parquet" | "ORC" | "Avro";
  files: string[];
  /** Matches `files` and nothing else. */
  glob: string;
  records: number;
  badRecords: number;
  /** A CSV file of the bad records' `id` and `fault`. */
  faultsFile: string;
  /** For each field, the sum of its checksums over the good records. */
  checksums: string[];
}

/** Makes the files, unless an earlier run left the same ones in the temporary folder. */
export async function prepareDataset(workload: Workload, format: Format, records: number): Promise<Dataset> {
  const folder = join(tmpdir(), `tallyhouse-bench-${process.getuid!()}`, cacheName(workload, format, records));
  const manifest = join(folder, "dataset.manifest");
  if (!existsSync(manifest)) {
    console.error(`Making ${records} records in ${folder}`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(manifest, JSON.stringify(await writeDataset(workload, format, records, folder)));
  }
  return JSON.parse(await readFile(manifest, "utf8")) as Dataset;
}

/** Includes a sample of the records, so that a changed workload is made again. */
function cacheName(workload: Workload, format: Format, records: number): string {
  const random = seededRandom(SEED);
  const sample = Array.from({ length: Math.min(records, 20_000) }, (_, index) => workload.make(index, random));
  const hash = createHash("sha1").update(JSON.stringify([workload, sample]));
  return `${workload.name}-${format}-${records}-${hash.digest("hex").slice(0, 8)}`;
}

async function writeDataset(workload: Workload, format: Format, records: number, folder: string): Promise<Dataset> {
  const random = seededRandom(SEED);
  const sums = workload.fields.map(({ name, type }) => ({ name, of: checksumFor(type).of, total: 0n }));
  const faults: string[] = [];

  function* text(from: number, to: number): Generator<string> {
    let lines = format === "csv" ? [workload.fields.map(({ name }) => name).join(",")] : [];
    for (let index = from; index < to; index++) {
      const record = workload.make(index, random);
      if (record.fault) faults.push(`${index},${record.fault}`);
      for (const sum of record.fault ? [] : sums) {
        if (record.values[sum.name] != null) sum.total += BigInt(sum.of(record.values[sum.name] as never));
      }
      if (lines.push(lineOf(record, workload, format)) === LINES_PER_WRITE || index === to - 1) {
        yield `${lines.join("\n")}\n`;
        lines = [];
      }
    }
  }

  const count = Math.min(workload.files ?? 1, records);
  const files = Array.from({ length: count }, (_, part) => join(folder, `${workload.name}-${part}.${format}`));
  const edge = (part: number): number => Math.floor((records * part) / count);
  for (const [part, file] of files.entries()) await pipeline(text(edge(part), edge(part + 1)), createWriteStream(file));

  const faultsFile = join(folder, "faults.txt");
  await writeFile(faultsFile, ["id,fault", ...faults, ""].join("\n"));
  const checksums = sums.map(({ total }) => String(total));
  return {
    format,
    files,
    glob: join(folder, `*.${format}`),
    records,
    badRecords: faults.length,
    faultsFile,
    checksums,
  };
}

function lineOf({ values, cut }: MadeRecord, { fields, quoteEveryField }: Workload, format: Format): string {
  const line =
    format === "ndjson"
      ? JSON.stringify(values)
      : fields.map(({ name }) => csvField(values[name], quoteEveryField)).join(",");
  return cut ? line.slice(0, line.length >> 1) : line;
}

function csvField(value: unknown, alwaysQuote = false): string {
  if (value == null) return "";
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return alwaysQuote || /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
