import { literal } from "../../engine/quoting.js";
import { excerpt, refuse } from "../refusal.js";

const PIECE =
  /\\Q[^]*?(?:\\E|$)|\\[pP](?:\{\w+\}|\w)|\\u[\da-fA-F]{4}|\\x(?:[\da-fA-F]{2}|\{[\da-fA-F]{1,5}\})|\\[^]|\(\?(?:<?[=!]|>|P?<\w+>|[ims]*-?[ims]+[:)])|\[\^?\]?|(?:[*+?]|\{\d+,?\d*\})\+?|[^]/g;
const CATEGORY = /^\\[pP]\{?(?:L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cf]?)\}?$/;
const MAX_LENGTH = 5000;

/**
 * Checks a regular expression without running DuckDB, whose engine (RE2) takes linear time and so lacks look-around
 * and back-references. Each piece is rewritten for that engine, and for JavaScript's, which checks the structure.
 */
export function readRegex(pattern: string): { sql: string; groups: number } {
  const unusable = (reason: string): never =>
    refuse(`Cannot use the regular expression '${excerpt(pattern)}': ${reason}.`);
  if (pattern.length > MAX_LENGTH) unusable(`it is longer than ${MAX_LENGTH} characters`);
  let [engine, probe, inClass] = ["", "", false];
  for (const [piece] of pattern.matchAll(PIECE)) {
    const [forEngine, forProbe] = rewrite(piece, inClass) ?? unusable(`${piece} is not supported`);
    inClass = inClass ? !piece.endsWith("]") || piece.startsWith("\\") : piece.startsWith("[");
    engine += forEngine;
    probe += forProbe;
  }
  try {
    return { sql: literal(engine), groups: new RegExp(`|${probe}`).exec("")!.length - 1 };
  } catch (error) {
    return unusable((error as Error).message.split(": ").at(-1)!.toLowerCase());
  }
}

function rewrite(piece: string, inClass: boolean): [engine: string, probe: string] | undefined {
  if (piece.startsWith("\\")) {
    if (/^\\u./.test(piece)) return [`\\x{${piece.slice(2)}}`, piece];
    if (/^\\x./.test(piece))
      return [piece, piece.length === 4 ? piece : `\\u${piece.slice(3, -1).padStart(4, "0").slice(-4)}`];
    if (CATEGORY.test(piece) || (!inClass && /^\\(?:Q|[AzbB]$)/.test(piece))) return [piece, "\\w"];
    return /^\\(?:[dDsSwWfnrtv]|[ -/:-@[-`{-~])$/.test(piece) ? [piece, piece] : undefined;
  }
  if (inClass) return [piece, piece];
  if (piece.startsWith("[")) return [piece, piece.replace("]", "\\]")];
  if (/^\(\?P?<\w/.test(piece)) return ["(", "("];
  if (/^\(\?[-ims]/.test(piece)) return [piece, piece.endsWith(":") ? "(?:" : "^"];
  const tooMany = piece.startsWith("{") && /\d{4}/.test(piece);
  return piece.startsWith("(?") || /.\+$/.test(piece) || tooMany ? undefined : [piece, piece];
}

/** Druid writes a group as $1, and escapes with a backslash. DuckDB writes it as \1. */
export function readReplacement(replacement: string, groups: number): string {
  return literal(
    replacement.replace(/\\([^]?)|\$(\d?)/g, (_, escaped?: string, group?: string) => {
      if (escaped) return escaped === "\\" ? "\\\\" : escaped;
      if (group && Number(group) <= groups) return `\\${group}`;
      return refuse(
        `The replacement '${excerpt(replacement)}' can name groups $0 to $${Math.min(groups, 9)}. Write \\$ for a dollar sign and \\\\ for a backslash.`,
      );
    }),
  );
}
