import type { Stores } from "../catalog/stores.js";
import type { Field } from "../contract/values.js";
import { identifier } from "../engine/quoting.js";
import { withScans, type Catalog, type Found } from "../sql/compile-query.js";
import { refuse, refuseSchema } from "../sql/refusal.js";
import { asRead } from "../tables/aggregates.js";
import type { DataFile } from "../tables/change.js";
import { storedColumns, type TableDefinition } from "../tables/definition.js";
import type { TableAddress } from "../tables/paths.js";
import { readSnapshot } from "../tables/read.js";
import { withTableScan } from "../tables/scan.js";
import { requireTable } from "../tables/tables.js";
import type { SourceContext } from "./source.js";

/** Some files of a table, as plain JSON. */
export interface PinnedRows {
  table: TableAddress;
  definition: TableDefinition;
  files: DataFile[];
  /** Where the files hold a job's staged records: the field that each of the definition's columns stands for. */
  fields?: Field[];
}

/** A compiled query and all that it reads, as plain JSON. */
export interface PinnedQuery {
  sql: string;
  columns: Field[];
  scans: { name: string; source: PinnedRows }[];
}

export async function pinTable(
  { stores, project }: SourceContext,
  name: string,
  target: string,
): Promise<Found<PinnedRows>> {
  const table = await requireTable(stores, project, name, target);
  const { definition, files } = await readSnapshot(stores, table);
  return { columns: storedColumns(definition.columns), source: { table, definition, files: [...files] } };
}

/** A project's tables as they are now. `staged` stands in for a statement's outside source. */
export function tableCatalog(context: SourceContext, staged?: PinnedRows): Catalog<PinnedRows> {
  return {
    async table(name, schema = "druid") {
      if (schema === "druid") return pinTable(context, name, "query");
      return schema === "sys" ? refuse("Only a query can read system tables.") : refuseSchema(schema);
    },
    tableFunction: staged && (async () => ({ columns: staged.fields!, source: staged })),
  };
}

export function withPinnedRows<T>(
  stores: Stores,
  { table, definition, files, fields }: PinnedRows,
  use: (relationSql: string) => Promise<T>,
): Promise<T> {
  const renamed = fields?.map(({ name }, i) => `${identifier(definition.columns[i]!.name)} AS ${identifier(name)}`);
  return withTableScan(stores, table, { definition }, files, (rows) =>
    use(renamed ? `(SELECT ${renamed.join(", ")} FROM ${rows})` : asRead(definition, rows)),
  );
}

/** Lends `use` the query as one SELECT. */
export function withPinnedQuery<T>(
  stores: Stores,
  query: PinnedQuery,
  use: (sql: string) => Promise<T>,
  lent: string[] = [],
): Promise<T> {
  const next = query.scans[lent.length];
  if (!next) return use(withScans(query.sql, query.scans, lent));
  return withPinnedRows(stores, next.source, (rows) => withPinnedQuery(stores, query, use, [...lent, rows]));
}
