import type { Schemas } from "../../contract/schemas.js";
import { toValueType, type ValueType } from "../../contract/values.js";
import type { WantedField } from "../../formats/field-set.js";
import type { Sample, SampledField } from "../../formats/format.js";
import { isUnit } from "../../formats/inference/epochs.js";
import { plainField } from "../../sql/compile.js";
import { perRecord } from "../../sql/measures.js";
import { isNumber } from "../../sql/values/types.js";
import type { TableDefinition } from "../../tables/definition.js";
import { namesRead } from "./names-read.js";
import type { Placement } from "./placements.js";
import type { LoadSpec } from "./recipe.js";
import { settlePatterns } from "./time-readings.js";

/** All that bears on how one field is read. */
export interface FieldFacts {
  name: string;
  stated?: Schemas["InputField"];
  sampled?: SampledField;
  /** The type of the table's column that takes the field as it is. */
  columnType?: ValueType;
  /** A stated mapping sends it there, rather than its name. */
  mapped: boolean;
  /** A stated expression does more with it than name it. */
  computed: boolean;
}

export function factsFinder(
  spec: LoadSpec,
  table: TableDefinition,
  sample: Sample,
  placements: Placement[],
): (name: string) => FieldFacts {
  const stated = new Map(spec.source.inputSchema?.map((field) => [field.name, field]));
  const sampled = new Map(sample.fields.map((field) => [field.name, field]));
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const plainName = (text: string): string | undefined => {
    const reference = plainField(text);
    return reference?.as ? undefined : reference?.name;
  };
  const feeds = [
    ...(spec.mappings ?? []).map((each) => ({ ...each, field: plainName(perRecord(each)), mapped: true })),
    ...placements.map((each) => ({ ...each, mapped: false })),
  ].filter(({ columnName }) => types.has(columnName));
  const firstFeeds = new Map(feeds.reverse().map((feed) => [feed.field, feed]));
  const mappings = spec.mappings?.filter(({ expression }) => plainName(expression) === undefined);
  const computed = new Set(namesRead({ ...spec, mappings }));

  return (name) => {
    const feed = firstFeeds.get(name);
    const [columnType, mapped] = [feed && types.get(feed.columnName), feed?.mapped ?? false];
    return {
      name,
      stated: stated.get(name),
      sampled: sampled.get(name),
      columnType,
      mapped,
      computed: computed.has(name),
    };
  };
}

/** What is stated stands; then the table decides; then the sample. */
export function settleField(facts: FieldFacts, table: TableDefinition): WantedField {
  const { name, stated, sampled, columnType } = facts;
  if (stated?.dataType) {
    return { name, type: toValueType({ ...stated, dataType: stated.dataType }) };
  }
  const found = columnType === "timestamp" ? typeForTime(facts, table) : (columnType ?? sampled?.type ?? "string");
  // An expression gets a time's text as it was written, and converts it where it needs a timestamp.
  const type = found === "timestamp" && facts.computed ? "string" : found;
  return { name, type, inferred: true };
}

/** The type in which to read a field that goes to a timestamp column. As a timestamp, only ISO 8601 loads. */
function typeForTime(facts: FieldFacts, table: TableDefinition): ValueType {
  const { sampled, mapped } = facts;
  if (!sampled) return "timestamp";
  if (mapped) return sampled.type === "long" && !isInOtherUnit(facts) ? "long" : "timestamp";
  if (isNumber(sampled.type)) return sampled.type;
  return isUnit(sampled.epoch) || settlePatterns(sampled, table) ? "string" : "timestamp";
}

/** A mapping that only names a whole number makes a timestamp of it as milliseconds, which these numbers are not. */
export function isInOtherUnit({ sampled, columnType, mapped }: FieldFacts): boolean {
  return mapped && columnType === "timestamp" && (sampled?.epoch ?? "milliseconds") !== "milliseconds";
}
