import { applyEdits, format } from "jsonc-parser";
import { stringifyJson } from "tallyhouse/client/client";

/** Indented JSON, with long numbers exact. */
export function prettyJson(value: unknown): string {
  const text = stringifyJson(value);
  return applyEdits(text, format(text, undefined, { insertSpaces: true, tabSize: 2 }));
}
