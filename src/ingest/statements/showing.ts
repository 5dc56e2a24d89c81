import { RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { parse } from "../../sql/parse.js";
import { fillParameters } from "../../sql/select/parameters.js";
import { batchAsSql } from "../../sql/statement/batch-as-sql.js";
import { isTableFunction, readSource, withoutData } from "../../sql/statement/outside-source.js";
import { readStatement } from "../../sql/statement/statement.js";
import { tablesRead } from "../../sql/statement/tables-read.js";
import { readIntervals } from "../../tables/intervals.js";
import type { BatchSpec } from "../batch/plan.js";
import type { SqlSpec } from "./accept.js";

/** A batch job as the statement that loads the same rows. Undefined where SQL cannot say what it does. */
export function statementOf(spec: BatchSpec, resolved?: BatchSpec): string | undefined {
  const { source, target, mappings = [], useSchemaDiscovery, dimensionExclusions = [], ingestionMode } = spec;
  if (source.type === "rejects" || (target.intervals?.length && ingestionMode !== "replace")) return undefined;
  const discoversAnyway = mappings.length === 0 && !source.inputSchema?.length;
  const asPosted = dimensionExclusions.length === 0 && (useSchemaDiscovery ?? discoversAnyway) === discoversAnyway;
  const shown = asPosted ? spec : resolved;
  return shown && batchAsSql(shown, readIntervals(target.intervals));
}

/** The same job without the records that its statement holds, as inline data or VALUES. */
export function withoutInlineRecords(spec: SqlSpec): SqlSpec {
  const tree = fillParameters(parse(spec.query), spec.parameters ?? []);
  const emptied = withoutData(tree);
  return emptied === tree ? spec : { ...spec, query: String(emptied), parameters: undefined };
}

/** Whether a job reads the rows of a table, which only a key that may query them can be let do. */
export function readsTables(spec: Schemas["JobSpec"]): boolean {
  if (spec.type !== "sql") return "source" in spec && spec.source.type === "table";
  try {
    const { select } = readStatement(spec.query, spec.parameters);
    return (
      tablesRead(select).length > 0 || select.collect(isTableFunction).some((node) => readSource(node).type === "table")
    );
  } catch (error) {
    // Accepting the job meets the same mistake before it looks at any table, and says where it is.
    if (error instanceof RequestError) return false;
    throw error;
  }
}
