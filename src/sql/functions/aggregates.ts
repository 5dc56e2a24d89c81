import { isDecimal } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import { arrayOf } from "../casts.js";
import { refuse } from "../refusal.js";
import { decimalOf, digitsOf, MAX_PRECISION } from "../values/types.js";
import type { Aggregate } from "./definition.js";

/** The rows that the examples read. */
export const EXAMPLE_ROWS = `(VALUES (TIMESTAMP '2025-01-01', 1, 'a'), (TIMESTAMP '2025-01-02', 3, 'a'), (TIMESTAMP '2025-01-03', 5, NULL)) AS t(__time, n, s)`;

// Druid needs room set aside for text and arrays. Its argument for that is accepted, and has no effect.
const SIZE = { "maxBytes?": "integer literal" } as const;

function picking(name: string, engineName: string, summary: string, value: string): Aggregate {
  return {
    name,
    parameters: { value: "any", ...(name === "ANY_VALUE" ? SIZE : {}) },
    result: "the value's type",
    summary,
    example: [`${name}(${name === "ANY_VALUE" ? "s" : "n"})`, value],
    gather: ([x], over) => ({ sql: over(engineName, x.sql), type: x.type }),
  };
}

function byTime(name: string, engineName: string, value: string): Aggregate[] {
  const result = "the value's type";
  return [
    {
      name,
      parameters: { value: "any", ...SIZE },
      result,
      summary: `The value in the row with the ${name.toLowerCase()} \`__time\`.`,
      example: [`${name}(n)`, value],
      gather: ([x], over, time) => ({ sql: over(engineName, x.sql, time().sql), type: x.type }),
    },
    {
      name: `${name}_BY`,
      parameters: { value: "any", time: "timestamp", ...SIZE },
      result,
      summary: "The same, by another time.",
      example: [`${name}_BY(n, __time)`, value],
      gather: ([x, time], over) => ({ sql: over(engineName, x.sql, time.sql), type: x.type }),
    },
  ];
}

function statistic(name: string, summary: string, value: string, aliases?: string[]): Aggregate {
  return {
    name,
    aliases,
    parameters: { x: "double" },
    result: "double",
    summary,
    example: [`${name}(n)`, value],
    gather: ([x], over) => ({ sql: over(name, x.sql), type: "double" }),
  };
}

function bits(name: string, summary: string, value: string): Aggregate {
  return {
    name,
    parameters: { x: "long" },
    result: "long",
    summary,
    example: [`${name}(n)`, value],
    gather: ([x], over) => ({ sql: over(name, x.sql), type: "long" }),
  };
}

export const AGGREGATES: Aggregate[] = [
  {
    name: "COUNT",
    syntax: "COUNT(*), COUNT([DISTINCT] value)",
    parameters: { "value?": "any" },
    result: "long",
    distinct: true,
    summary: "The number of rows, of values that are not null, or of different values. Always exact.",
    example: ["COUNT(DISTINCT s)", "1"],
    gather: ([x], over) => ({ sql: over("count", x?.sql ?? "*"), type: "long" }),
  },
  {
    name: "SUM",
    parameters: { x: "number" },
    result: "long, decimal or double",
    distinct: true,
    summary: "The total, or null if there are no values.",
    example: ["SUM(n) FILTER (WHERE s = 'a')", "4"],
    gather: ([x], over) => {
      const type = isDecimal(x.type)
        ? decimalOf(MAX_PRECISION, digitsOf(x.type).scale)
        : x.type === "long"
          ? "long"
          : "double";
      return { sql: `CAST(${over("sum", x.sql)} AS ${engineType(type)})`, type };
    },
  },
  picking("MIN", "min", "The least value.", "1"),
  picking("MAX", "max", "The greatest value.", "5"),
  {
    name: "AVG",
    parameters: { x: "number" },
    result: "double",
    distinct: true,
    summary: "The mean.",
    example: ["AVG(n)", "3.0"],
    gather: ([x], over) => ({ sql: over("avg", x.sql), type: "double" }),
  },
  picking("ANY_VALUE", "any_value", "Some value that is not null.", '"a"'),
  ...byTime("EARLIEST", "arg_min_null", "1"),
  ...byTime("LATEST", "arg_max_null", "5"),
  {
    name: "APPROX_COUNT_DISTINCT",
    parameters: { value: "any" },
    result: "long",
    summary: "An estimate of the number of different values, in little memory.",
    example: ["APPROX_COUNT_DISTINCT(n)", "3"],
    gather: ([x], over) => ({ sql: over("approx_count_distinct", x.sql), type: "long" }),
  },
  {
    name: "APPROX_QUANTILE",
    parameters: { x: "double", fraction: "double" },
    result: "double",
    summary: "An estimate of the value below which this fraction of the values lie.",
    example: ["APPROX_QUANTILE(n, 0.5)", "3.0"],
    gather: ([x, { constant }], over) => {
      const fraction = Number(constant ?? NaN);
      if (!(fraction >= 0 && fraction <= 1))
        refuse("The fraction of APPROX_QUANTILE must be a number from 0 to 1, written out.");
      return { sql: over("approx_quantile", x.sql, `CAST(${fraction} AS FLOAT)`), type: "double" };
    },
  },
  statistic("VAR_SAMP", "The variance of a sample.", "4.0", ["VARIANCE"]),
  statistic("VAR_POP", "The variance of a population.", "2.6666666666666665"),
  statistic("STDDEV_SAMP", "The standard deviation of a sample.", "2.0", ["STDDEV"]),
  statistic("STDDEV_POP", "The standard deviation of a population.", "1.632993161855452"),
  {
    name: "ARRAY_AGG",
    parameters: { value: "any", ...SIZE },
    result: "array",
    distinct: true,
    summary: "The values, nulls included, in no set order.",
    example: ["ARRAY_AGG(n)", "[1,3,5]"],
    gather: ([x], over) => ({ sql: over("list", x.sql), type: arrayOf(x.type) }),
  },
  {
    name: "ARRAY_CONCAT_AGG",
    parameters: { array: "array", ...SIZE },
    result: "array",
    summary: "The elements of all the arrays.",
    example: ["ARRAY_CONCAT_AGG(ARRAY[n, 0])", "[1,0,3,0,5,0]"],
    gather: ([x], over) => ({ sql: `flatten(${over("list", x.sql)})`, type: x.type }),
  },
  {
    name: "STRING_AGG",
    aliases: ["LISTAGG"],
    parameters: { text: "string", "separator?": "text literal", ...SIZE },
    result: "string",
    distinct: true,
    summary: "The texts that are not null, with the separator between them, in no set order.",
    example: ["STRING_AGG(s, '+')", '"a+a"'],
    gather: ([x, separator], over) => ({
      sql: over("string_agg", x.sql, separator?.constant ? separator.sql : "''"),
      type: "string",
    }),
  },
  bits("BIT_AND", "The bits that are set in every value.", "1"),
  bits("BIT_OR", "The bits that are set in any value.", "7"),
  bits("BIT_XOR", "The bits that are set in an odd number of values.", "7"),
];
