import type { Schemas } from "../../contract/schemas.js";
import { JOB_COLUMN, TIME_COLUMN, toDeclaredType, toValueType, type ValueType } from "../../contract/values.js";
import { distinctNames } from "../../formats/csv/names.js";
import type { WantedField } from "../../formats/field-set.js";
import type { Sample, SampledField } from "../../formats/format.js";
import { checkExpression, plainField, quoteName } from "../../sql/compile.js";
import { perRecord } from "../../sql/measures.js";
import {
  columnNameProblem,
  COUNT_COLUMN,
  foldName,
  type Column,
  type TableDefinition,
} from "../../tables/definition.js";
import { LIMITS } from "../../contract/limits.js";
import { LOAD_TIME, type LoadSpec, type Recipe } from "./recipe.js";

type Mapping = Schemas["Mapping"];

const NO_SAMPLE: Sample = { records: 0, fields: [], settings: {} };

/** Whether the spec leaves anything open that only its records can settle. */
export function needsSample({ source: { inputSchema = [] }, mappings = [], useSchemaDiscovery }: LoadSpec): boolean {
  const typed = inputSchema.length > 0 && inputSchema.every(({ dataType }) => dataType !== undefined);
  return !typed || useSchemaDiscovery === true || !mappings.some(({ columnName }) => columnName === TIME_COLUMN);
}

/** The names that a sample should use for fields that a header spells in another case. */
export function knownNames(spec: LoadSpec, table: TableDefinition): string[] {
  const declared = spec.source.inputSchema?.map(({ name }) => name) ?? [];
  const named = [...declared, ...namesRead(spec), ...(spec.dimensionExclusions ?? [])];
  const folded = new Set(named.map(foldName));
  const remembered = [...table.columns.map(({ name }) => name), table.learned?.timeField ?? TIME_COLUMN];
  return [...new Set([...named, ...remembered.filter((name) => !folded.has(foldName(name)))])];
}

/** Settles what the spec leaves open. What is stated stands; then the table decides; then the sample. */
export function resolveRecipe(
  jobId: string,
  spec: LoadSpec,
  table: TableDefinition,
  sample: Sample = NO_SAMPLE,
): Recipe {
  const declared = spec.source.inputSchema ?? [];
  const stated = spec.mappings ?? [];
  const exclusions = spec.dimensionExclusions ?? [];
  const open = spec.useSchemaDiscovery ?? (declared.length === 0 && stated.length === 0);
  const read = namesRead(spec);

  const offered = declared.length > 0 && !open ? declared : [...declared, ...sample.fields];
  // Beside stated mappings, discovery adds the fields that they do not read.
  const claimed = new Set([...exclusions, ...namesRead({ mappings: stated })]);
  const unclaimed = [...new Set(offered.map(({ name }) => name))].filter((name) => !claimed.has(name));
  const automatic = stated.length === 0 || open ? mapByName(unclaimed, stated, table, open, exclusions) : [];

  const typeOf = typeFinder(spec, table, sample, [...stated, ...automatic]);
  const hasTime = [...stated, ...automatic].some(({ columnName }) => columnName === TIME_COLUMN);
  const timeField = hasTime ? undefined : findTimeField(offered, sample, table, typeOf);
  const time = hasTime
    ? []
    : [{ columnName: TIME_COLUMN, expression: timeField === undefined ? LOAD_TIME : quoteName(timeField) }];
  // Stated mappings come first, so that a message about one gives its index in the spec.
  const mappings = stated.length > 0 ? [...stated, ...time, ...automatic] : [...time, ...automatic];

  const asked = new Set([...declared.map(({ name }) => name), ...read]);
  const used = [
    ...automatic.map(({ expression }) => plainField(expression)!.name),
    ...read,
    ...(timeField === undefined ? [] : [timeField]),
  ];
  const names = new Set([
    ...declared.map(({ name }) => name),
    ...sample.fields.map(({ name }) => name).filter((name) => used.includes(name)),
    ...used,
  ]);
  const { partitioningGranularity } = table;
  const clusteringColumns = spec.clusteringColumns?.length ? spec.clusteringColumns : table.clusteringColumns;
  return {
    jobId,
    fields: [...names].map((name): WantedField => ({ name, ...typeOf(name), declared: asked.has(name) })),
    mappings,
    filterExpression: spec.filterExpression,
    checks: spec.checks ?? [],
    errorHandling: spec.errorHandling ?? {},
    discovers: open && table.schemaMode === "flexible",
    exclusions,
    columns: table.columns,
    timeResolution: table.timeResolution,
    clustering: clusteringColumns.length > 0 ? { partitioningGranularity, clusteringColumns } : undefined,
    timeField,
  };
}

/** The fields that the spec's own expressions read. */
export function namesRead({
  mappings = [],
  filterExpression,
}: Pick<LoadSpec, "mappings" | "filterExpression">): string[] {
  const names = new Set<string>();
  for (const text of [...mappings.map(perRecord), ...(filterExpression === undefined ? [] : [filterExpression])]) {
    checkExpression(text, { names: [], resolve: (name) => (names.add(name), { sql: "NULL", type: "unknown" }) });
  }
  return [...names];
}

/** Maps each field to the column of its name. With `open`, a column that no field is named for waits for one. */
function mapByName(
  fields: string[],
  stated: Mapping[],
  table: TableDefinition,
  open: boolean,
  exclusions: string[],
): Mapping[] {
  const mapped = new Set(stated.map(({ columnName }) => columnName));
  const free = new Map(table.columns.filter(({ name }) => !mapped.has(name)).map(({ name }) => [foldName(name), name]));
  const columnOf = new Map<string, string>();
  for (const exactly of [true, false]) {
    for (const field of fields.filter((name) => !columnOf.has(name))) {
      const column = free.get(foldName(field));
      if (column === undefined || (exactly && column !== field)) continue;
      columnOf.set(field, column);
      free.delete(foldName(field));
    }
  }

  const taken = [...new Set([...table.columns.map(({ name }) => name), ...mapped])];
  const room = table.schemaMode === "flexible" ? LIMITS.columns - taken.length : 0;
  const unplaced = fields.filter((name) => !columnOf.has(name) && !mapped.has(name)).slice(0, room);
  const usable = unplaced.map((name) =>
    foldName(name) === JOB_COLUMN || columnNameProblem(name) === undefined ? name : "",
  );
  distinctNames(usable, [...taken, JOB_COLUMN]).forEach((column, index) => columnOf.set(unplaced[index]!, column));

  const isRequired = (name: string): boolean => !table.columns.find((column) => column.name === name)!.nullable;
  const isSupplied = (name: string): boolean =>
    name === TIME_COLUMN || (name === COUNT_COLUMN && table.type === "aggregate");
  const waiting = [...free.values()].filter(
    (name) => !isSupplied(name) && ((open && !exclusions.includes(name)) || isRequired(name)),
  );
  return [...fields.filter((name) => columnOf.has(name)), ...waiting].map((name) => ({
    columnName: columnOf.get(name) ?? name,
    expression: quoteName(name),
  }));
}

type TypeFinder = (name: string) => Pick<WantedField, "type" | "inferred">;

function typeFinder(spec: LoadSpec, table: TableDefinition, sample: Sample, mappings: Mapping[]): TypeFinder {
  const declared = new Map(
    spec.source.inputSchema?.map(({ name, dataType, ...digits }) => [
      name,
      dataType && toValueType({ dataType, ...digits }),
    ]),
  );
  const sampled = new Map(sample.fields.map((field) => [field.name, field]));
  const columns = new Map(table.columns.map((column) => [column.name, column]));
  const fed = new Map<string, Column | undefined>();
  for (const mapping of mappings) {
    const [{ columnName }, reference] = [mapping, plainField(perRecord(mapping))];
    if (reference && !reference.as && !fed.get(reference.name)) fed.set(reference.name, columns.get(columnName));
  }
  const computed = new Set(
    namesRead({
      ...spec,
      mappings: spec.mappings?.filter(({ expression }) => plainField(expression)?.as || !plainField(expression)),
    }),
  );

  return (name) => {
    const guess: SampledField | undefined = sampled.get(name);
    const column = fed.get(name);
    // A whole number becomes a timestamp as epoch milliseconds, which text does not.
    const type = declared.get(name) ?? (column?.type === "timestamp" && guess?.type === "long" ? "long" : column?.type);
    // An expression gets a time's text as it was written, and converts it where it needs a timestamp.
    const asWritten = (found: ValueType): ValueType =>
      found === "timestamp" && computed.has(name) && !declared.get(name) ? "string" : found;
    return { type: asWritten(type ?? guess?.type ?? "string"), inferred: !declared.get(name) };
  };
}

/** The field that the table's earlier loads used, or else the first timestamp that the sample never leaves empty. */
function findTimeField(
  offered: { name: string }[],
  sample: Sample,
  table: TableDefinition,
  typeOf: TypeFinder,
): string | undefined {
  const names = new Set(offered.map(({ name }) => name));
  const remembered = table.learned?.timeField;
  if (remembered !== undefined && names.has(remembered)) return remembered;
  const isTime = ({ name, type }: SampledField): boolean => {
    const resolved = typeOf(name);
    return (
      resolved.type === "timestamp" ||
      (resolved.type === "string" && resolved.inferred === true && type === "timestamp")
    );
  };
  return sample.fields.find((field) => names.has(field.name) && field.filled >= sample.records && isTime(field))?.name;
}

/** The spec with every guess filled in. Posted again, it loads the same rows. */
export function resolvedSpec<S extends LoadSpec>(
  spec: S,
  recipe: Recipe,
  formatSettings: Schemas["FormatSettings"] | undefined,
): S {
  const inputSchema = recipe.fields.map(({ name, type }) => ({ name, ...toDeclaredType(type) }));
  const discovery = recipe.discovers ? { useSchemaDiscovery: true } : {};
  return { ...spec, source: { ...spec.source, formatSettings, inputSchema }, mappings: recipe.mappings, ...discovery };
}
