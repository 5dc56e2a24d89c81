import { badArgument } from "../contract/errors.js";

/** Stops compiling with a 400. Whoever knows where the SQL came from adds the path. */
export function refuse(message: string): never {
  throw badArgument({ message });
}

/** Enough of the user's text to recognise it by. */
export function excerpt(text: { toString(): string }): string {
  const line = text.toString().trim().replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 57)}...` : line;
}
