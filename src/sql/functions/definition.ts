import type { ValueType } from "../../contract/values.js";
import type { Context } from "../context.js";
import type { Operand } from "../operand.js";
import type { Step } from "../values/step.js";

/** A type that the argument is converted to, or: any number, any array, anything, text or a whole number written out. */
export type ParameterKind = ValueType | "number" | "array" | "any" | "text literal" | "integer literal";

interface Described {
  name: string;
  aliases?: string[];
  /** By name, in order. "name?" is optional, and "...name" takes any number. */
  parameters: Record<string, ParameterKind>;
  /** How it is written, where that is not as a plain call. */
  syntax?: string;
  summary: string;
  /** An expression, and its value as a query returns it in JSON. Aggregates read the rows in `EXAMPLE_ROWS`. */
  example: [sql: string, json: string];
}

/** A function that is one step from its converted arguments. */
export type Simple = Described & Step;

/** A function whose SQL or type depends on its arguments. `result` describes the type. */
export interface Built extends Described {
  result: string;
  build(args: Arguments, context: Context): Operand;
}

export interface Aggregate extends Described {
  result: string;
  /** Whether it takes DISTINCT. */
  distinct?: true;
  /** `over` writes a call of a DuckDB aggregate, with this call's DISTINCT and FILTER. */
  gather(
    args: Arguments,
    over: (name: string, ...sql: string[]) => string,
    time: () => Operand,
  ): { sql: string; type: ValueType };
}

/** The first two are there wherever the function's parameters require them. */
export type Arguments = [Operand, Operand, ...(Operand | undefined)[]];

export type Definition = Simple | Built | Aggregate;

export function given(args: (Operand | undefined)[]): Operand[] {
  return args.filter((arg) => arg !== undefined);
}

export function signature({ name, parameters, syntax }: Definition): string {
  const written = Object.keys(parameters).map((p) =>
    p.endsWith("?") ? `[${p.slice(0, -1)}]` : p.replace(/^\.\.\.(.*)/, "$1..."),
  );
  return syntax ?? `${name}(${written.join(", ")})`;
}
