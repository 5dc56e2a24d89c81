import { insist, type Context } from "../context.js";
import { plain } from "../expression.js";
import type { Operand } from "../operand.js";
import { refuse } from "../refusal.js";
import { selectList } from "./relation.js";

/** An expression that can be compiled in any context. */
export type Recipe = (context: Context) => Operand;

/**
 * Grouping is a subquery of its own, which yields the keys and the aggregates. In `context`, a part that equals a key
 * and every aggregate become columns of that subquery, so whatever still reads a row's column is a mistake.
 */
export interface Grouping {
  context: Context;
  /** Whether there is anything to group by or to aggregate, once all expressions are compiled. */
  isNeeded(): boolean;
  /** `rows` is the FROM and WHERE clauses; `results` is all that was compiled in `context`. */
  from(rows: string, results: Operand[]): string;
}

export function group(recipes: Recipe[], rows: Context): Grouping {
  const keys = recipes
    .map((recipe) => ({ recipe, sql: recipe(rows).sql, checked: insist(recipe(rows)) }))
    .toSorted((a, b) => a.sql.length - b.sql.length);
  const keyColumns = new Map<string, string>();
  const aggregates: string[] = [];
  const context: Context = {
    ...rows,
    settle: (part) => {
      const column = part.fields?.length ? keyColumns.get(part.sql) : undefined;
      return column ? plain(column, part.type) : rows.settle!(part);
    },
    aggregate: (compile) => {
      const { sql, type } = compile(rows);
      if (!aggregates.includes(sql)) aggregates.push(sql);
      return plain(`g.a${aggregates.indexOf(sql)}`, type);
    },
  };
  // Shortest first, so that a key which holds another is remembered as it will look once that one is replaced.
  keys.forEach(({ recipe }, i) => keyColumns.set(recipe(context).sql, `g.k${i}`));

  const from = (source: string, results: Operand[]): string => {
    const [loose] = results.flatMap(({ fields }) => fields ?? []);
    if (loose !== undefined)
      refuse(`The column "${loose}" must be in GROUP BY, or inside an aggregate such as ANY_VALUE.`);
    const list = [
      selectList(
        keys.map(({ checked }) => checked),
        "k",
      ),
      selectList(
        aggregates.map((sql) => ({ sql })),
        "a",
      ),
    ]
      .filter(Boolean)
      .join(", ");
    const by = keys.length > 0 ? ` GROUP BY ${keys.map((_, i) => i + 1).join(", ")}` : "";
    return ` FROM (SELECT ${list || "count(*)"}${source}${by}) AS g`;
  };
  return { context, from, isNeeded: () => keys.length + aggregates.length > 0 };
}
