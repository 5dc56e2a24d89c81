import type { Schemas } from "../../contract/schemas.js";
import { quoteName } from "../compile.js";
import { perRecord } from "../measures.js";
import { sourceAsSql } from "./outside-source.js";
import { timeLiteral, type Range } from "./overwrite.js";

/** The statement that loads the same rows as a batch spec. `ranges` are its target's intervals. */
export function batchAsSql(spec: Schemas["BatchJobSpec"], ranges: Range[]): string {
  const {
    target,
    source,
    mappings = [],
    filterExpression,
    ingestionMode,
    partitionedBy,
    clusteringColumns = [],
  } = spec;
  // An expression may end in a comment.
  const closed = (text: string): string => (text.includes("--") ? `${text}\n` : text);
  const items = mappings.map((mapping) => `${closed(perRecord(mapping))} AS ${quoteName(mapping.columnName)}`);
  const where = ranges.map(({ from, to }) => `"__time" >= ${timeLiteral(from)} AND "__time" < ${timeLiteral(to)}`);
  const overwrite = where.length > 0 && !spec.replaceAll ? `WHERE ${where.join("\n  OR ")}` : "ALL";
  return [
    ingestionMode === "replace"
      ? `REPLACE INTO ${quoteName(target.tableName)} OVERWRITE ${overwrite}`
      : `INSERT INTO ${quoteName(target.tableName)}`,
    items.length > 0 ? `SELECT\n  ${items.join(",\n  ")}` : "SELECT *",
    `FROM ${sourceAsSql(source)}`,
    ...(filterExpression === undefined ? [] : [`WHERE ${filterExpression}`]),
    ...(partitionedBy ? [`PARTITIONED BY ${partitionedBy.toUpperCase()}`] : []),
    ...(clusteringColumns.length > 0 ? [`CLUSTERED BY ${clusteringColumns.map(quoteName).join(", ")}`] : []),
  ].join("\n");
}
