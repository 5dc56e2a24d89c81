import { rm } from "node:fs/promises";
import type { Stores } from "../catalog/stores.js";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import { JOB_COLUMN, type Field } from "../contract/values.js";
import { identifier, literal, parquetScan } from "../engine/quoting.js";
import type { RecordBatch } from "../formats/batch.js";
import type { FieldSet } from "../formats/field-set.js";
import type { Format, Part, ReadOptions } from "../formats/format.js";
import { typedColumn } from "../formats/relation/columns.js";
import { recordsPerBatch, RelationBatch } from "../formats/relation/relation-batch.js";
import { compileQuery } from "../sql/compile-query.js";
import { explainFailure } from "../sql/engine-errors.js";
import { inGroups, totalBytes } from "../tables/change.js";
import { filesInRange, inRangesSql, readInterval } from "../tables/intervals.js";
import { pinTable, tableCatalog, withPinnedQuery, type PinnedQuery, type PinnedRows } from "./pinned-query.js";
import type { BatchSource, PinnedInput, SourceContext } from "./source.js";

const INPUT_BYTES = 16 * 1024 * 1024;

/** A SQL job also reads the result of a query this way. No request can set `result`. */
export type TableSpec = Schemas["TableSource"] & {
  result?: { select: string; strict: boolean; now?: number; staged?: PinnedRows };
};

/** The rows of one version of a table, as records. */
export const TABLE: BatchSource<TableSpec, PinnedQuery> = {
  async accept(context, spec) {
    if (spec.result) return undefined;
    if (spec.interval !== undefined) readInterval(spec.interval, "source.interval");
    const { columns } = await pinTable(context, spec.tableName, "source.tableName");
    const names = columns.map(({ name }) => name);
    const problems = (spec.inputSchema ?? []).flatMap(({ name }, index) =>
      names.includes(name)
        ? []
        : {
            target: `source.inputSchema[${index}].name`,
            message: `The table has no column "${name}".${didYouMean(name, names)}`,
          },
    );
    if (problems.length > 0) throw badArgument(...problems);
    return undefined;
  },

  pin: (context, spec) => (spec.result ? pinResult(context, spec.result) : pinRows(context, spec)),

  open() {
    throw new TypeError("A table is not read as bytes.");
  },

  format: ({ stores }): Format => ({
    canSplit: async () => false,
    sample: async ([input]) => ({
      records: 0,
      fields: input ? queryOf(input).columns.map((column) => ({ ...column, filled: 0 })) : [],
    }),
    read: (parts, fields, options) => readParts(stores, parts, fields, options),
  }),
};

async function pinRows(
  context: SourceContext,
  { tableName, interval, inputSchema }: TableSpec,
): Promise<PinnedInput<PinnedQuery>[]> {
  const { source, columns: stored } = await pinTable(context, tableName, "source.tableName");
  const range = interval === undefined ? {} : readInterval(interval, "source.interval");
  const columns = stored.filter(({ name }) => name !== JOB_COLUMN || inputSchema?.some((field) => field.name === name));
  const sql = `SELECT ${columns.map(({ name }, i) => `${identifier(name)} AS c${i}`).join(", ")} FROM s0 WHERE ${inRangesSql([range])}`;
  // The rows of an aggregate table are whole only when all its files are read together.
  const groups = inGroups(
    filesInRange(source.files, range),
    source.definition.type === "aggregate" ? Infinity : INPUT_BYTES,
  );
  return groups.map((files, index) => ({
    name: groups.length > 1 ? `${tableName}, part ${index + 1}` : tableName,
    size: totalBytes(files),
    settings: {},
    ref: { sql, columns, scans: [{ name: "s0", source: { ...source, files } }] },
  }));
}

async function pinResult(
  context: SourceContext,
  { select, strict, now, staged }: NonNullable<TableSpec["result"]>,
): Promise<PinnedInput<PinnedQuery>[]> {
  const ref = await compileQuery(select, tableCatalog(context, staged), { strict, now: new Date(now ?? Date.now()) });
  return [{ name: "query", size: totalBytes(ref.scans.flatMap(({ source }) => source.files)), settings: {}, ref }];
}

function queryOf(input: Part["input"]): PinnedQuery {
  return (input as unknown as PinnedInput<PinnedQuery>).ref;
}

// The pipeline looks at a batch several times and by record number, so a query is run once, into a file.
async function* readParts(
  stores: Stores,
  parts: Part[],
  fields: FieldSet,
  options: ReadOptions,
): AsyncGenerator<RecordBatch> {
  let wanted = options.maxRecords ?? Infinity;
  for (const [part, { input, report }] of parts.entries()) {
    const [query, path] = [queryOf(input), options.scratchPath()];
    const columns = query.columns.map((column: Field, i) => typedColumn(column, `c${i}`));
    try {
      const count = await saveResult(stores, query, path, wanted, options.signal);
      for (let first = 0, size = recordsPerBatch(columns.length); first < count; first += size) {
        const to = Math.min(size, count - first);
        const from = `(SELECT *, file_row_number - ${first} AS record FROM ${parquetScan([path], "file_row_number = true")}
          WHERE file_row_number BETWEEN ${first} AND ${first + to - 1})`;
        const bytes = Math.round((input.size * (first + to)) / count) - report.storedBytes;
        const spans = [{ part, from: 0, to, bytes, sourceName: input.name, firstNumber: first + 1 }];
        const batch = await RelationBatch.open(options.engine, fields, { from, columns, spans });
        report.storedBytes += bytes;
        try {
          yield batch;
        } finally {
          batch.memory.release();
        }
      }
      report.storedBytes = input.size;
      if ((wanted -= count) === 0) return;
    } finally {
      await rm(path, { force: true });
    }
  }
}

function saveResult(
  stores: Stores,
  query: PinnedQuery,
  path: string,
  most: number,
  signal?: AbortSignal,
): Promise<number> {
  return withPinnedQuery(stores, query, (sql) =>
    stores.engine.withConnection(async (connection) => {
      const rows = `SELECT * FROM (${sql})${most < Infinity ? ` LIMIT ${most}` : ""}`;
      const copy = `COPY (${rows}) TO ${literal(path)} (FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, WRITE_BLOOM_FILTER false)`;
      const result = await connection
        .runAndReadAll(copy)
        .catch((error: unknown) => Promise.reject(explainFailure(error)));
      return Number(result.getRows()[0]![0]);
    }, signal),
  );
}
