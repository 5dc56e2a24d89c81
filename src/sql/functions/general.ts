import { cast } from "../casts.js";
import { derive } from "../expression.js";
import { holdsSubquery, onlyIf } from "../fragments.js";
import { coalesce } from "../logic.js";
import { unify, type Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { apply } from "../values/step.js";
import { given, type Definition } from "./definition.js";

function extreme(name: string, which: string, example: string): Definition {
  return {
    name,
    parameters: { value: "any", "...more": "any" },
    result: "their common type",
    summary: `The ${which} of the values. Nulls are passed over.`,
    example: [`${name}(1, NULL, 2.5)`, example],
    build: (args) => {
      const values = unify(given(args), name);
      return derive(`${name}(${values.map(({ sql }) => sql).join(", ")})`, values[0]!.type, values);
    },
  };
}

function attempt(value: Operand): Operand {
  if (value.mayThrow && holdsSubquery(value.sql)) refuse("TRY cannot hold a subquery.");
  return {
    ...derive(value.mayThrow ? `TRY(${value.sql})` : value.sql, value.type, [value]),
    failures: [],
    mayThrow: false,
  };
}

export const GENERAL_FUNCTIONS: Definition[] = [
  {
    name: "CAST",
    syntax: "CAST(value AS type)",
    parameters: { value: "any", type: "text literal" },
    result: "that type",
    summary: "Converts a value. A number loses its fraction on the way to BIGINT; text must convert exactly.",
    example: ["CAST(2.7 AS BIGINT)", "2"],
    build: ([value, type]) => cast(value, type.constant!),
  },
  {
    name: "TRY",
    parameters: { value: "any" },
    result: "the value's type",
    summary: "Null where the value fails or overflows, without rejecting the record.",
    example: ["TRY(9223372036854775807 + 1)", "null"],
    build: ([value]) => attempt(value),
  },
  {
    name: "COALESCE",
    aliases: ["NVL"],
    parameters: { value: "any", "...more": "any" },
    result: "their common type",
    summary: "The first value that is not null.",
    example: ["COALESCE(NULL, 2, 3)", "2"],
    build: (args) => coalesce(...given(args)),
  },
  {
    name: "NULLIF",
    parameters: { value: "any", other: "any" },
    result: "the value's type",
    summary: "Null if the two are equal, else the first.",
    example: ["NULLIF('n/a', 'n/a')", "null"],
    build: ([value, other]) => {
      const unless = (x: string, y: string): string => {
        const [a, b] = unify(
          [
            { ...value, sql: x },
            { ...other, sql: y },
          ],
          "NULLIF",
          "compare",
        );
        return onlyIf(`(${a!.sql} = ${b!.sql}) IS NOT TRUE`, x);
      };
      return apply({ type: value.type, sql: unless }, value, other);
    },
  },
  extreme("GREATEST", "largest", "2.5"),
  extreme("LEAST", "smallest", "1.0"),
];
