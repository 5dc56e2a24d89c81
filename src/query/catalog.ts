import type { Stores } from "../catalog/stores.js";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { didYouMean } from "../contract/suggestions.js";
import { pinTable, withPinnedRows } from "../sources/pinned-query.js";
import type { Catalog, Found } from "../sql/compile-query.js";
import { refuseSchema } from "../sql/refusal.js";
import { filesInRange } from "../tables/intervals.js";
import type { TimeRange } from "../tables/stats.js";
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
      if (schema !== "sys") refuseSchema(schema);
      const table = systemTables.get(name);
      if (!table)
        throw badArgument({ message: `There is no table sys.${name}.${didYouMean(name, systemTables.keys())}` });
      authorize(table.permission, `read sys.${name}`);
      return { columns: table.columns, source: (_, use) => table.withRelation(stores, project, use) };
    },
  };
}

async function userTable(stores: Stores, project: string, name: string): Promise<Found<Lender>> {
  const { columns, source } = await pinTable({ stores, project }, name, "query");
  return {
    columns,
    source: (range, use) => withPinnedRows(stores, { ...source, files: filesInRange(source.files, range) }, use),
  };
}
