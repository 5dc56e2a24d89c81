import type { Stores } from "../catalog/stores.js";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import type { Catalog, Found } from "../sql/compile-query.js";
import { asRead } from "../tables/aggregates.js";
import { storedColumns } from "../tables/definition.js";
import { readSnapshot } from "../tables/read.js";
import { withTableScan } from "../tables/scan.js";
import { filesInRange, type TimeRange } from "../tables/stats.js";
import { requireTable } from "../tables/tables.js";
import type { SystemTables } from "./system-tables.js";

/** Lends `use` a subquery that has at least the rows in `range`. */
export type Lender = <T>(range: TimeRange, use: (relationSql: string) => Promise<T>) => Promise<T>;

/** Throws unless the caller has the permission. */
export type Authorize = (permission: Schemas["Permission"], purpose: string) => void;

/** A project's tables and system tables. */
export function projectCatalog(
  stores: Stores,
  project: string,
  authorize: Authorize,
  systemTables: SystemTables = new Map(),
): Catalog<Lender> {
  return {
    async table(name, schema = "druid") {
      if (schema === "druid") return userTable(stores, project, name);
      if (schema !== "sys")
        throw badArgument({ message: `There is no schema "${schema}". Put a name with dots in one pair of quotes.` });
      const table = systemTables.get(name);
      if (!table)
        throw badArgument({ message: `There is no table sys.${name}.${didYouMean(name, systemTables.keys())}` });
      authorize(table.permission, `read sys.${name}`);
      return { columns: table.columns, source: (_, use) => table.withRelation(stores, project, use) };
    },
  };
}

async function userTable(stores: Stores, project: string, name: string): Promise<Found<Lender>> {
  const table = await requireTable(stores, project, name, "query");
  const snapshot = await readSnapshot(stores, table);
  return {
    columns: storedColumns(snapshot.definition.columns),
    source: (range, use) =>
      withTableScan(stores, table, snapshot, filesInRange(snapshot.files, range), (rows) =>
        use(asRead(snapshot.definition, rows)),
      ),
  };
}
