import type { SqlFunction } from "druid-query-toolkit";
import type { Schemas } from "../../contract/schemas.js";
import { JOB_COLUMN, TIME_COLUMN, toDeclaredType, toValueType, type Field } from "../../contract/values.js";
import { distinctNames } from "../../formats/csv/names.js";
import { tableCatalog, type PinnedRows } from "../../sources/pinned-query.js";
import type { SourceContext } from "../../sources/source.js";
import type { TableSpec } from "../../sources/table.js";
import { compileQuery } from "../../sql/compile-query.js";
import { quoteName } from "../../sql/compile.js";
import { refuse } from "../../sql/refusal.js";
import { isTableFunction, readSource } from "../../sql/statement/outside-source.js";
import { recordWork } from "../../sql/statement/record-work.js";
import { readStatement, type Statement } from "../../sql/statement/statement.js";
import { viewOf, withNames, type Surroundings, type View } from "../../sql/statement/views.js";
import { foldName, newDefinition } from "../../tables/definition.js";
import { showInterval } from "../../tables/intervals.js";
import type { BatchSpec } from "../batch/plan.js";
import { LOAD_TIME } from "../spec/recipe.js";
import { namesRead } from "../spec/names-read.js";

type Mapping = Schemas["Mapping"];
type Load = Pick<BatchSpec, "source" | "mappings" | "filterExpression" | "useSchemaDiscovery">;

/** A statement as batch loads, in plain JSON. */
export interface Lowered {
  /** The load into the table. Unless the statement only selects and filters, its source is the result of the query. */
  spec: BatchSpec;
  /** Where a query must see the outside source as a whole: the load that judges its records and stages the sound ones. */
  staging?: { spec: BatchSpec; rows: Pick<PinnedRows, "definition" | "fields"> };
}

export function onlySelects({ spec }: Lowered): boolean {
  return !(spec.source as TableSpec).result;
}

/** Throws a 400 for what is wrong with the statement itself. The loads are checked as any batch spec is. */
export async function lowerStatement(context: SourceContext, job: Schemas["SqlJobSpec"]): Promise<Lowered> {
  const statement = readStatement(job.query, job.parameters);
  const [outside, another] = statement.select.collect(isTableFunction);
  if (another)
    refuse(
      "A statement reads at most one outside source. To use it twice, name it with WITH; load any other into a table first.",
    );
  const lowered = await (outside ? overSource(context, statement, outside) : overTables(context, statement));
  const { createTableIfNotExists } = job;
  return { ...lowered, spec: { ...lowered.spec, createTableIfNotExists } };
}

async function overSource(context: SourceContext, statement: Statement, outside: SqlFunction): Promise<Lowered> {
  const source = readSource(outside);
  const declared = source.inputSchema?.length ? source.inputSchema : undefined;
  const around: Surroundings = {
    views: new Map(),
    fieldsOf: (node) => (isTableFunction(node) ? declared?.map(({ name }) => name) : undefined),
  };
  const view = viewOf(statement.select, around);
  if (view && isTableFunction(view.source)) return { spec: specOf(statement, loadOf(statement, view, source)) };

  if (!declared?.every(({ dataType }) => dataType)) {
    refuse(
      "A statement that joins, groups or sorts must know its source's fields. List them and their types in inputSchema, or with EXTEND (name VARCHAR, ...).",
    );
  }
  const fields = declared.map(({ name, dataType, ...digits }) => ({
    name,
    type: toValueType({ dataType: dataType!, ...digits }),
  }));
  if (new Set(fields.map(({ name }) => foldName(name))).size < fields.length)
    refuse("Two of the source's fields have the same name, apart from letter case.");
  const work = recordWork(statement.select, around);
  const values = [...fields.map(({ name }) => ({ name, expression: quoteName(name) })), ...work.trials];
  const names = distinctNames(
    values.map(({ name }) => name),
    [TIME_COLUMN, JOB_COLUMN],
  );
  const mappings = [
    ...values.map(({ expression }, i) => ({ columnName: names[i]!, expression })),
    { columnName: TIME_COLUMN, expression: work.time ?? LOAD_TIME },
  ];
  const rows = {
    fields,
    definition: newDefinition("", {
      columns: fields.map(({ type }, i) => ({ name: names[i]!, type, nullable: true })),
    }),
  };

  const { columns } = await compileQuery(
    statement.select,
    tableCatalog(context, { ...rows, table: { project: "", id: "" }, files: [] }),
  );
  const spec = specOf(statement, resultLoad(statement, columns));
  const target = {
    tableName: statement.tableName,
    intervals: work.time === undefined ? undefined : spec.target.intervals,
  };
  return {
    spec,
    staging: { rows, spec: { type: "batch", target, source, mappings, filterExpression: allOf(work.filters) } },
  };
}

async function overTables(context: SourceContext, statement: Statement): Promise<Lowered> {
  const { columns, scans } = await compileQuery(statement.select, tableCatalog(context));
  const stored = scans.length === 1 ? scans[0]!.columns : undefined;
  const shown = stored?.map(({ name }) => name).filter((name) => name !== JOB_COLUMN);
  const view =
    stored &&
    !statement.select.containsColumnName(JOB_COLUMN) &&
    viewOf(statement.select, { views: new Map(), fieldsOf: () => shown });
  if (!view) return { spec: specOf(statement, resultLoad(statement, columns)) };
  const source = {
    type: "table" as const,
    tableName: scans[0]!.source.definition.name,
    inputSchema: schemaOf(stored.filter(({ name }) => name !== JOB_COLUMN)),
  };
  return { spec: specOf(statement, loadOf(statement, { ...view, whole: false }, source)) };
}

function loadOf({ columnNames }: Statement, selected: View, source: BatchSpec["source"]): Load {
  const view = columnNames ? withNames(selected, columnNames) : selected;
  const filterExpression = allOf(view.filters.map(String));
  if (view.whole) return { source, filterExpression };
  const mappings = view.columns.map(({ name, value }) => mappingOf(name, String(value).trim()));
  if (!view.open) return { source, mappings, filterExpression };
  // Discovery adds only the fields that no mapping reads, whereas * means all of them.
  const read = namesRead({ mappings }).filter(
    (name) => !mappings.some(({ columnName }) => foldName(columnName) === foldName(name)),
  );
  return {
    source,
    mappings: [...mappings, ...read.map((name) => mappingOf(name, quoteName(name)))],
    filterExpression,
    useSchemaDiscovery: true,
  };
}

function resultLoad({ tableName, columnNames, select }: Statement, columns: Field[]): Load {
  if (columnNames && columnNames.length !== columns.length)
    refuse(`${columnNames.length} names are given for ${columns.length} columns.`);
  const mappings = columns.map(({ name }, i) => mappingOf(columnNames?.[i] ?? name, quoteName(name)));
  const time = mappings.some(({ columnName }) => columnName === TIME_COLUMN) ? [] : [mappingOf(TIME_COLUMN, LOAD_TIME)];
  const source: TableSpec = {
    type: "table",
    tableName,
    inputSchema: schemaOf(columns),
    result: { select: String(select), strict: true },
  };
  return { source, mappings: [...mappings, ...time] };
}

function specOf({ tableName, overwrite, partitionedBy, clusteredBy }: Statement, load: Load): BatchSpec {
  const nameOf = (key: string | number): string =>
    typeof key === "string"
      ? key
      : (load.mappings?.[key - 1]?.columnName ?? refuse(`CLUSTERED BY ${key} is not a place in the select list.`));
  return {
    type: "batch",
    target: { type: "table", tableName, intervals: Array.isArray(overwrite) ? overwrite.map(showInterval) : undefined },
    ...(overwrite && { ingestionMode: "replace", replaceAll: overwrite === "all" || undefined }),
    ...load,
    partitionedBy,
    clusteringColumns: clusteredBy?.map(nameOf),
  };
}

function mappingOf(columnName: string, expression: string): Mapping {
  const place = /^EXPR\$(\d+)$/.exec(columnName)?.[1];
  if (place !== undefined)
    refuse(`Columns are matched by name, and column ${Number(place) + 1} has none. Give it one with AS.`);
  return { columnName, expression };
}

function schemaOf(fields: Field[]): Schemas["InputField"][] {
  return fields.map(({ name, type }) => ({ name, ...toDeclaredType(type) }));
}

function allOf(conditions: string[]): string | undefined {
  return conditions.length > 1 ? conditions.map((condition) => `(${condition})`).join(" AND ") : conditions[0];
}
