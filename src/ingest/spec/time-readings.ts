import type { ValueType } from "../../contract/values.js";
import { literal } from "../../engine/quoting.js";
import type { SampledField } from "../../formats/format.js";
import { inOrder, orderIn, type Order } from "../../formats/inference/dates.js";
import { EPOCH_UNITS, isUnit, type EpochUnit } from "../../formats/inference/epochs.js";
import type { SampledTimes } from "../../formats/inference/time-evidence.js";
import { quoteName } from "../../sql/compile.js";
import { isNumber } from "../../sql/values/types.js";
import type { TableDefinition } from "../../tables/definition.js";

/** Remembered for a field whose files have had the day first and the month first. It settles nothing. */
const BOTH_ORDERS = "";

function rememberedPattern({ learned }: TableDefinition, field: string): string | undefined {
  return learned && Object.hasOwn(learned.patterns, field) ? learned.patterns[field] : undefined;
}

/** The patterns that read a field's times, if its own values or the table's earlier loads leave no doubt about them. */
export function settlePatterns(field: SampledField | undefined, table: TableDefinition): string[] | undefined {
  const times = field?.times;
  if (!times || times.shortYear || times.order === "both") return undefined;
  const order = times.order === "either" ? rememberedOrder(times, rememberedPattern(table, field.name)) : times.order;
  if (times.order && !order) return undefined;
  return times.templates.map((template) => inOrder(template, order ?? "day first"));
}

function rememberedOrder({ templates }: SampledTimes, remembered: string | undefined): Order | undefined {
  const orders = new Set(templates.filter(needsOrder).map((template) => orderIn(remembered ?? BOTH_ORDERS, template)));
  return orders.size === 1 ? [...orders][0] : undefined;
}

function needsOrder(template: string): boolean {
  return inOrder(template, "day first") !== template;
}

/** What the table should remember of a field whose patterns are settled, if that is anything new. */
export function patternToRemember({ name, times }: SampledField, table: TableDefinition): string | undefined {
  const remembered = rememberedPattern(table, name);
  const { templates, order } = times!;
  if (order === undefined) return remembered === undefined ? templates[0] : undefined;
  if (order === "either" || order === "both" || remembered === BOTH_ORDERS) return undefined;
  const template = templates.find(needsOrder)!;
  return (orderIn(remembered ?? BOTH_ORDERS, template) ?? order) === order ? inOrder(template, order) : BOTH_ORDERS;
}

/** An expression that gives the time in a field of this type, or rejects its record. */
export function timeExpression(
  name: string,
  type: ValueType,
  sampled: SampledField | undefined,
  table: TableDefinition,
): string {
  const unit = isUnit(sampled?.epoch) ? sampled.epoch : undefined;
  if (isNumber(type) || (type === "string" && unit)) return epochExpression(name, type, unit ?? "milliseconds");
  const patterns = type === "string" ? settlePatterns(sampled, table) : undefined;
  return patterns ? patternExpression(name, patterns, sampled!.times!.iso) : quoteName(name);
}

export function patternExpression(name: string, patterns: string[], iso = false): string {
  const calls = patterns.map((pattern) => `TIME_PARSE(${quoteName(name)}, ${literal(pattern)})`);
  if (iso) calls.push(`TIME_PARSE(${quoteName(name)})`);
  return calls.length === 1 ? calls[0]! : `COALESCE(${calls.join(", ")})`;
}

/**
 * The range holds the years 1973 to 5138, and no number is in the ranges of two units. Any other is read as text, which
 * rejects its record and names the value: in the wrong unit, it would load as a time that looks like any other.
 */
function epochExpression(name: string, type: ValueType, unit: EpochUnit): string {
  const field = quoteName(name);
  const number = type === "string" ? `TRY(CAST(${field} AS DOUBLE))` : field;
  const digits = Math.log10(EPOCH_UNITS[unit]);
  const range = `${number} >= 1e${digits + 8} AND ${number} < 1e${digits + 11}`;
  const time =
    type === "string" ? epochToTime(`CAST(${field} AS DOUBLE)`, "double", unit) : epochToTime(field, type, unit);
  return `CASE WHEN ${range} THEN ${time} ELSE TIME_PARSE(CAST(${field} AS VARCHAR)) END`;
}

export function epochToTime(number: string, type: ValueType, unit: EpochUnit): string {
  const perMillisecond = EPOCH_UNITS[unit] / 1000;
  const millis =
    perMillisecond === 1 ? number : perMillisecond < 1 ? `${number} * 1000` : `${number} / ${perMillisecond}`;
  return `MILLIS_TO_TIMESTAMP(${type === "long" ? millis : `CAST(ROUND(${millis}) AS BIGINT)`})`;
}
