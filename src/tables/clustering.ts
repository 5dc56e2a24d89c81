import type { Problem } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import { TIME_COLUMN, type Field } from "../contract/values.js";
import { identifier } from "../engine/quoting.js";
import type { TableDefinition } from "./definition.js";
import { partitionSql } from "./intervals.js";

export type Clustering = Pick<TableDefinition, "partitioningGranularity" | "clusteringColumns">;

/** The rows of a SELECT, which has these columns, in the order of a clustered file: by partition, then by those columns. */
export function clustered(selectSql: string, columns: readonly Field[], clustering: Clustering | undefined): string {
  // In a flexible table, a clustering column may have yet to appear.
  const keys = clustering?.clusteringColumns.filter((key) => columns.some(({ name }) => name === key)) ?? [];
  if (keys.length === 0) return selectSql;
  const partition = partitionSql(clustering!.partitioningGranularity);
  const order = [...(partition ? [partition] : []), ...[...keys, TIME_COLUMN].map(identifier)];
  return `SELECT * FROM (${selectSql}) ORDER BY ${order.join(", ")}`;
}

export function clusteringProblems(clusteringColumns: string[], names: string[]): Problem[] {
  return clusteringColumns.flatMap((column, index) => {
    const message = `There is no column "${column}".${didYouMean(column, names)}`;
    return names.includes(column) ? [] : [{ target: `clusteringColumns[${index}]`, message }];
  });
}
