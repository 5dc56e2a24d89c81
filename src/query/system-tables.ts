import type { Stores } from "../catalog/stores.js";
import type { Schemas } from "../contract/schemas.js";
import type { Field } from "../contract/values.js";

export interface SystemTable {
  columns: Field[];
  /** What a key needs, beside `AccessQueries`, to read it. */
  permission: Schemas["Permission"];
  /** Lends `use` a subquery, in brackets, that has those columns in their engine types and only this project's rows. */
  withRelation<T>(stores: Stores, project: string, use: (relationSql: string) => Promise<T>): Promise<T>;
}

/** The tables of the `sys` schema, by name. */
export type SystemTables = ReadonlyMap<string, SystemTable>;
