import { badArgument } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";

/** Stops compiling with a 400. Whoever knows where the SQL came from adds the path. */
export function refuse(message: string): never {
  throw badArgument({ message });
}

/** Refuses a name that is not known. One that is like no other is often text in the wrong quotes. */
export function refuseName(noun: "column" | "field", name: string, known: string[]): never {
  const hint = didYouMean(name, known) || ` If it is text, put it in single quotes: '${excerpt(name)}'.`;
  return refuse(`There is no ${noun} "${excerpt(name)}".${hint}`);
}

/** Refuses what may stand before a query or a statement. */
export function refusePrefixes({
  explain,
  contextStatements,
}: {
  explain?: unknown;
  contextStatements?: unknown;
}): void {
  if (explain || contextStatements) refuse(`${explain ? "EXPLAIN" : "SET"} is not supported.`);
}

export function refuseSchema(schema: string): never {
  return refuse(`There is no schema "${schema}". Put a name with dots in one pair of quotes.`);
}

/** Enough of the user's text to recognise it by. */
export function excerpt(text: { toString(): string }): string {
  const line = text.toString().trim().replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 57)}...` : line;
}
