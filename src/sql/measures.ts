import { SqlFunction, SqlStar } from "druid-query-toolkit";
import { parse } from "./parse.js";
import { excerpt, refuse } from "./refusal.js";

/** An aggregate taken apart: what each record contributes, as Druid SQL, and how contributions combine. */
export interface Measure {
  expression: string;
  aggregator: "sum" | "min" | "max";
}

const AGGREGATORS = new Map<string, Measure["aggregator"]>([
  ["SUM", "sum"],
  ["COUNT", "sum"],
  ["MIN", "min"],
  ["MAX", "max"],
]);

/** Only these aggregates give the same result however often partial results are combined again. */
export function readMeasure(text: string): Measure {
  const node = parse(text);
  const name =
    node instanceof SqlFunction && !node.decorator && !node.windowSpec ? node.getEffectiveFunctionName() : "";
  const aggregator = AGGREGATORS.get(name);
  if (!aggregator || (node as SqlFunction).numArgs() !== 1) {
    refuse(`A measure is one SUM, MIN, MAX or COUNT, without DISTINCT, and ${excerpt(text)} is not.`);
  }
  const { args, whereClause } = node as SqlFunction;
  const value = args!.first();
  const each =
    name !== "COUNT"
      ? String(value)
      : value instanceof SqlStar
        ? "1"
        : `CASE WHEN (${value}) IS NULL THEN 0 ELSE 1 END`;
  const otherwise = name === "COUNT" ? " ELSE 0" : "";
  return {
    aggregator,
    expression: whereClause ? `CASE WHEN ${whereClause.expression} THEN ${each}${otherwise} END` : each,
  };
}

/** The expression that a mapping evaluates for each record. */
export function perRecord({ expression, isAggregation }: { expression: string; isAggregation?: boolean }): string {
  return isAggregation ? readMeasure(expression).expression : expression;
}
