import { excerpt, refuse } from "../refusal.js";

/** A piece of a Joda pattern: a run of one letter, or text that stands for itself. */
export type Piece = { letter: string; count: number } | { text: string };

const MAX_LENGTH = 200;

export function readPattern(pattern: string): Piece[] {
  if (pattern === "" || pattern.length > MAX_LENGTH) refuse(`A time pattern has 1 to ${MAX_LENGTH} characters.`);
  if (/%[A-Za-z]/.test(pattern)) refuse(`'${excerpt(pattern)}' is not a Joda pattern, such as 'yyyy-MM-dd HH:mm:ss'.`);
  return [...pattern.matchAll(/([A-Za-z])\1*|''|'((?:[^']|'')+)'|[^A-Za-z']+|'/g)].map(([all, letter, quoted]) => {
    if (all === "'") refuse(`A quote in the pattern '${excerpt(pattern)}' is never closed.`);
    return letter ? { letter, count: all.length } : { text: (quoted ?? all).replaceAll("''", "'") };
  });
}

export function unknownLetter(letter: string, use: "reading" | "writing"): never {
  return refuse(
    `The pattern letter ${letter} is not supported for ${use} a time. If it stands for itself, put it in quotes, which are doubled inside SQL text: ''${letter}''.`,
  );
}
