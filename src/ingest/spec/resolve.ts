import type { Schemas } from "../../contract/schemas.js";
import { TIME_COLUMN, toDeclaredType } from "../../contract/values.js";
import type { WantedField } from "../../formats/field-set.js";
import type { Sample, SampledField } from "../../formats/format.js";
import { isTimeLike, isUnit } from "../../formats/inference/epochs.js";
import { quoteName } from "../../sql/compile.js";
import { foldName, type TableDefinition } from "../../tables/definition.js";
import { fieldRemarks, timeRemarks } from "./field-remarks.js";
import { factsFinder, settleField, type FieldFacts } from "./field-types.js";
import { namesRead } from "./names-read.js";
import { placeByName, type Placement } from "./placements.js";
import { LOAD_TIME, type LoadSpec, type Recipe } from "./recipe.js";
import { patternToRemember, settlePatterns, timeExpression } from "./time-readings.js";

const NO_SAMPLE: Sample = { records: 0, fields: [] };

/** What has been settled about the fields, from which the mappings that are not stated follow. */
interface Settled {
  table: TableDefinition;
  sample: Sample;
  factsOf(name: string): FieldFacts;
  fieldOf(name: string): WantedField;
}

/** Whether the spec leaves anything open that only its records can settle. */
export function needsSample({ source: { inputSchema = [] }, mappings = [], useSchemaDiscovery }: LoadSpec): boolean {
  const typed = inputSchema.length > 0 && inputSchema.every(({ dataType }) => dataType !== undefined);
  return !typed || useSchemaDiscovery === true || !mappings.some(({ columnName }) => columnName === TIME_COLUMN);
}

/** The names that a sample should use for fields that a header spells in another way. */
export function knownNames(spec: LoadSpec, table: TableDefinition): string[] {
  const named = [...declaredNames(spec), ...namesRead(spec), ...(spec.dimensionExclusions ?? [])];
  const folded = new Set(named.map(foldName));
  const remembered = [...table.columns.map(({ name }) => name), table.learned?.timeField ?? TIME_COLUMN];
  return [...new Set([...named, ...remembered.filter((name) => !folded.has(foldName(name)))])];
}

function declaredNames({ source: { inputSchema = [] } }: LoadSpec): string[] {
  return inputSchema.map(({ name }) => name);
}

/** Settles what the spec leaves open. What is stated stands; then the table decides; then the sample. */
export function resolveRecipe(
  jobId: string,
  spec: LoadSpec,
  table: TableDefinition,
  sample: Sample = NO_SAMPLE,
): Recipe {
  const { mappings: stated = [], dimensionExclusions: exclusions = [] } = spec;
  const [declared, read] = [declaredNames(spec), namesRead(spec)];
  const open = spec.useSchemaDiscovery ?? (declared.length === 0 && stated.length === 0);
  const sampled = sample.fields.map(({ name }) => name);
  const offered = new Set(declared.length > 0 && !open ? declared : [...declared, ...sampled]);

  // Beside stated mappings, discovery adds the fields that they do not read.
  const claimed = new Set([...exclusions, ...namesRead({ mappings: stated })]);
  const unclaimed = [...offered].filter((name) => !claimed.has(name));
  const mapped = stated.map(({ columnName }) => columnName);
  const placed = stated.length === 0 || open ? placeByName(unclaimed, table, { mapped, open, exclusions }) : [];

  const factsOf = factsFinder(spec, table, sample, placed);
  const settled: Settled = { table, sample, factsOf, fieldOf: (name) => settleField(factsOf(name), table) };
  const hasTime = [...stated, ...placed].some(({ columnName }) => columnName === TIME_COLUMN);
  const timeField = hasTime ? undefined : findTimeField(offered, settled);
  const timed = timeField === undefined ? placed : [{ field: timeField, columnName: TIME_COLUMN }, ...placed];
  const loadTime = hasTime || timeField !== undefined ? [] : [{ columnName: TIME_COLUMN, expression: LOAD_TIME }];

  const used = new Set([...timed.map(({ field }) => field), ...read]);
  const asked = new Set([...declared, ...read]);
  const fields = [...new Set([...declared, ...sampled.filter((name) => used.has(name)), ...used])].map((name) => ({
    ...settled.fieldOf(name),
    declared: asked.has(name) && !factsOf(name).stated?.optional,
  }));
  return {
    jobId,
    fields,
    // Stated mappings come first, so that a message about one gives its index in the spec.
    mappings: [...stated, ...loadTime, ...timed.map((placement) => mappingFor(placement, settled))],
    filterExpression: spec.filterExpression,
    checks: spec.checks ?? [],
    errorHandling: spec.errorHandling ?? {},
    discovers: open && table.schemaMode === "flexible",
    exclusions,
    columns: table.columns,
    timeResolution: table.timeResolution,
    clustering: clusteringOf(spec, table),
    timeField,
    patterns: patternsToRemember(timed, settled),
    remarks: [...fieldRemarks(fields, factsOf, table), ...(hasTime ? [] : timeRemarks(timeField, table, sample))],
  };
}

function clusteringOf(spec: LoadSpec, table: TableDefinition): Recipe["clustering"] {
  const { partitioningGranularity } = table;
  const clusteringColumns = spec.clusteringColumns?.length ? spec.clusteringColumns : table.clusteringColumns;
  return clusteringColumns.length > 0 ? { partitioningGranularity, clusteringColumns } : undefined;
}

/** A new column for times that are spelt by a pattern holds them as timestamps. One for epoch numbers keeps the numbers. */
function goesAsTime({ field, columnName }: Placement, { table, factsOf }: Settled): boolean {
  const { stated, sampled } = factsOf(field);
  const column = table.columns.find(({ name }) => name === columnName);
  return column ? column.type === "timestamp" : !stated?.dataType && settlePatterns(sampled, table) !== undefined;
}

function mappingFor(placement: Placement, settled: Settled): Schemas["Mapping"] {
  const { field, columnName } = placement;
  const expression = goesAsTime(placement, settled)
    ? timeExpression(field, settled.fieldOf(field).type, settled.factsOf(field).sampled, settled.table)
    : quoteName(field);
  return { columnName, expression };
}

function patternsToRemember(placements: Placement[], settled: Settled): Record<string, string> {
  const { table, factsOf } = settled;
  return Object.fromEntries(
    placements.flatMap((placement) => {
      const { sampled } = factsOf(placement.field);
      const isUsed = sampled && settlePatterns(sampled, table) && goesAsTime(placement, settled);
      const pattern = isUsed ? patternToRemember(sampled, table) : undefined;
      return pattern === undefined ? [] : [[placement.field, pattern]];
    }),
  );
}

/**
 * The field that the table's earlier loads used; or else, of those that the sample never leaves empty, the first with
 * times, or the first with a time-like name and epoch numbers.
 */
function findTimeField(offered: Set<string>, { table, sample, fieldOf }: Settled): string | undefined {
  const remembered = table.learned?.timeField;
  if (remembered !== undefined && offered.has(remembered)) return remembered;
  const hasTimes = (field: SampledField): boolean => {
    const { type, inferred } = fieldOf(field.name);
    const isWrittenTime = field.type === "timestamp" || settlePatterns(field, table) !== undefined;
    return type === "timestamp" || (type === "string" && inferred === true && isWrittenTime);
  };
  const full = sample.fields.filter(({ name, filled }) => offered.has(name) && filled >= sample.records);
  return (full.find(hasTimes) ?? full.find(({ name, epoch }) => isUnit(epoch) && isTimeLike(name)))?.name;
}

/**
 * The spec with every guess filled in. Posted again, it loads the same rows. `mayLack` says which of the fields that were
 * only inferred some input may be without, which would be a fault once they are declared.
 */
export function resolvedSpec<S extends LoadSpec>(
  spec: S,
  recipe: Recipe,
  formatSettings: Schemas["FormatSettings"] | undefined,
  mayLack: (name: string) => boolean = () => false,
): S {
  const stated = new Set(declaredNames(spec));
  const inputSchema = recipe.fields.map(({ name, type, declared }) => ({
    name,
    ...toDeclaredType(type),
    ...(!declared && (stated.has(name) || mayLack(name)) && { optional: true }),
  }));
  const discovery = recipe.discovers ? { useSchemaDiscovery: true } : {};
  return { ...spec, source: { ...spec.source, formatSettings, inputSchema }, mappings: recipe.mappings, ...discovery };
}
