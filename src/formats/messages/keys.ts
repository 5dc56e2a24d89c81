import { isUtf8 } from "node:buffer";
import { parseTree, type Node, type ParseError } from "jsonc-parser";
import type { Flaw } from "../batch.js";
import type { Layout } from "../text/layout.js";

/** The first value in a key's text, which may be a record or a value alone. Undefined for a null. */
export function firstValue(bytes: Uint8Array, layout: Layout): string | Flaw | undefined {
  if (!isUtf8(bytes)) return { code: "InvalidEncoding", message: "It has bytes that are not in its encoding." };
  const text = new TextDecoder().decode(bytes);
  return layout.format === "csv" ? firstCell(text, layout) : firstJsonValue(text);
}

function firstCell(text: string, { delimiter = ",", quote = '"', nullValues = [] }: Layout): string | Flaw | undefined {
  if (quote === "" || !text.startsWith(quote)) {
    const [cell] = text.split(delimiter, 1);
    return cell === "" || nullValues.includes(cell!) ? undefined : cell;
  }
  let end = text.indexOf(quote, 1);
  while (end > 0 && text[end + 1] === quote) end = text.indexOf(quote, end + 2);
  if (end > 0 && (end + 1 === text.length || text.startsWith(delimiter, end + 1)))
    return text
      .slice(1, end)
      .split(quote + quote)
      .join(quote);
  return { code: "MalformedRecord", message: "A quoted field is not closed." };
}

function firstJsonValue(text: string): string | Flaw | undefined {
  const root = parseStrictly(text);
  if (!root) return { code: "MalformedRecord", message: "{value} is not JSON.", value: text };
  const node = root.type === "object" ? root.children![0]?.children![1] : root;
  if (!node || node.type === "null") return undefined;
  return node.type === "string" ? (node.value as string) : text.slice(node.offset, node.offset + node.length);
}

function parseStrictly(text: string): Node | undefined {
  const errors: ParseError[] = [];
  try {
    const root = parseTree(text, errors, { disallowComments: true });
    return errors.length === 0 ? root : undefined;
  } catch {
    // It is nested deeper than the stack.
    return undefined;
  }
}
