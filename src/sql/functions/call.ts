import { SqlColumn, SqlKeyValue, SqlStar, SqlType, type SqlBase, type SqlFunction } from "druid-query-toolkit";
import { TIME_COLUMN } from "../../contract/values.js";
import { insist, type Context, type Descend } from "../context.js";
import { derive } from "../expression.js";
import { choose } from "../logic.js";
import { coerce, condition, constant, numeric, type Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { apply } from "../values/step.js";
import { isArray, isNumber } from "../values/types.js";
import { signature, type Aggregate, type Arguments, type Definition, type ParameterKind } from "./definition.js";
import { findFunction } from "./table.js";

const MAX_ARGUMENTS = 10_000;

export function call(node: SqlFunction, descend: Descend, context: Context): Operand {
  const { definition, nodes, distinct } = resolve(node);
  if (node.windowSpec) refuse("Window functions (OVER) are not supported.");
  if (node.extendClause) refuse(`${definition.name} takes no EXTEND.`);
  if (distinct && !("distinct" in definition)) refuse(`${definition.name} takes no DISTINCT.`);
  const read = (within: Context): Arguments =>
    check(
      definition,
      nodes.map((arg) => (arg instanceof SqlType ? constant(arg.value, "string") : descend(arg, within))),
    );

  if ("gather" in definition) {
    const result = context.aggregate?.((rows) => {
      const filter = node.whereClause && condition(descend(node.whereClause.expression, rows), "FILTER");
      // An aggregate also works out its arguments for the rows that its FILTER leaves out, where they must not fail.
      const whole = (arg: Operand): Operand => (rows.strict ? insist(arg) : arg);
      const kept = (arg: Operand): Operand =>
        filter && arg.constant === undefined ? choose(undefined, [{ ...filter, failures: [] }], [arg]) : arg;
      const args = (read(rows) as Operand[]).map((arg) =>
        arg.failures.length > 0 || arg.mayThrow ? kept(whole(arg)) : arg,
      );
      return gather(definition, args as Arguments, { distinct, filter: filter && whole(filter), rows });
    });
    return (
      result ??
      refuse(
        `${definition.name} is an aggregate, which belongs in SELECT or HAVING, or in a mapping with isAggregation.`,
      )
    );
  }
  if (node.whereClause) refuse(`${definition.name} is not an aggregate, so it takes no FILTER.`);
  return "build" in definition
    ? definition.build(read(context), context)
    : apply(definition, ...(read(context) as Operand[]));
}

/** Brings the forms that have a syntax of their own to a plain call. */
function resolve(node: SqlFunction): { definition: Definition; nodes: SqlBase[]; distinct: boolean } {
  const name = `${node.namespace ? `${node.namespace.getName()}.` : ""}${node.getEffectiveFunctionName()}`;
  const decorator = node.decorator?.toUpperCase().split(/\s/)[0];
  const nodes = (node.args?.values ?? []).flatMap((arg) => (arg instanceof SqlKeyValue ? [arg.key, arg.value] : [arg]));
  if (name === "TRIM" && decorator !== "DISTINCT") {
    const side = decorator === "LEADING" ? "LTRIM" : decorator === "TRAILING" ? "RTRIM" : "TRIM";
    // Only TRIM(chars FROM text) has them in this order.
    const reversed = node.args?.separators.some((separator) => /FROM/i.test(String(separator)));
    return { definition: findFunction(side), nodes: reversed ? nodes.toReversed() : nodes, distinct: false };
  }
  const star = name === "COUNT" && !decorator && nodes.length === 1 && nodes[0] instanceof SqlStar && !nodes[0].table;
  return { definition: findFunction(name), nodes: star ? [] : nodes, distinct: decorator === "DISTINCT" };
}

function check(definition: Definition, args: Operand[]): Arguments {
  const parameters = Object.entries(definition.parameters);
  const least = parameters.filter(([name]) => /^\w+$/.test(name)).length;
  const most = parameters.at(-1)?.[0].startsWith("...") ? MAX_ARGUMENTS : parameters.length;
  if (args.length < least || args.length > most) {
    refuse(
      `${definition.name} cannot take ${args.length} argument${args.length === 1 ? "" : "s"}. Write ${signature(definition)}.`,
    );
  }
  return args.map((arg, i) => {
    const [name, kind] = parameters[Math.min(i, parameters.length - 1)]!;
    if (arg.constant === null && name.endsWith("?") && kind.endsWith("literal")) return arg;
    return accept(arg, kind, `The ${name.replace(/\W/g, "")} of ${definition.name}`);
  }) as Arguments;
}

function accept(arg: Operand, kind: ParameterKind, role: string): Operand {
  const { type } = arg;
  switch (kind) {
    case "any":
      return arg;
    case "number":
      return numeric(arg, role);
    case "text literal":
      return type === "string" && arg.constant != null ? arg : refuse(`${role} must be written out, in single quotes.`);
    case "integer literal":
      return type === "long" && arg.constant != null ? arg : refuse(`${role} must be a whole number, written out.`);
    case "array":
      if (isArray(type)) return arg;
      return type === "string" || type === "json"
        ? coerce(arg, "stringArray")
        : refuse(`${role} must be an array, not a ${type}.`);
    default: {
      const fits =
        type === kind ||
        type === "string" ||
        kind === "string" ||
        kind === "json" ||
        (isNumber(kind) && isNumber(type));
      const hint = kind === "timestamp" && isNumber(type) ? " Use MILLIS_TO_TIMESTAMP." : "";
      return fits ? coerce(arg, kind) : refuse(`${role} must be a ${kind}, not a ${type}.${hint}`);
    }
  }
}

function gather(
  definition: Aggregate,
  args: Arguments,
  { distinct, filter, rows }: { distinct: boolean; filter?: Operand; rows: Context },
): Operand {
  if (distinct && !args[0]) refuse(`${definition.name}(DISTINCT ...) needs a value.`);
  const over = (name: string, ...sql: string[]): string =>
    `${name}(${distinct ? "DISTINCT " : ""}${sql.join(", ")})${filter ? ` FILTER (WHERE ${filter.sql})` : ""}`;
  const { sql, type } = definition.gather(args, over, () => rows.column(SqlColumn.create(TIME_COLUMN)));
  return derive(sql, type, args as Operand[]);
}
