import { COLON, COMMA, OPEN_BRACE, OPEN_BRACKET, QUOTE, skipSpace, skipStringRest, skipValue } from "../json/syntax.js";
import type { Head } from "../text/layout.js";

/** Says so if the file is one object around an array of objects, as many APIs answer. */
export function remarkOnWrapper(head: Head): string[] {
  const start = skipSpace(head.bytes, head.start, -1);
  if (head.bytes[start] !== OPEN_BRACE) return [];
  const end = skipValue(head, start, -1, 0);
  const isAlone = end >= 0 ? skipSpace(head.bytes, end, -1) >= head.length : !head.complete && ~end >= head.length - 8;
  const name = isAlone ? longestArray(head, start) : undefined;
  if (name === undefined) return [];
  return [
    `The file is one object, so it is one record. If the records are in its array ${name.slice(0, 100)}, load that array alone.`,
  ];
}

/** The key, as it is written, of the object's longest array of objects. */
function longestArray(head: Head, position: number): string | undefined {
  const { bytes } = head;
  const next = (from: number): number => skipSpace(bytes, from, -1);
  let longest = { key: undefined as string | undefined, size: 0 };
  do {
    const key = next(position + 1);
    const keyEnd = bytes[key] === QUOTE ? skipStringRest(head, key + 1) : -1;
    if (keyEnd < 0 || bytes[next(keyEnd)] !== COLON) break;
    const value = next(next(keyEnd) + 1);
    const end = skipValue(head, value, -1, 1);
    const size = (end < 0 ? ~end : end) - value;
    if (bytes[value] === OPEN_BRACKET && bytes[next(value + 1)] === OPEN_BRACE && size > longest.size) {
      longest = { key: bytes.toString("utf8", key, keyEnd), size };
    }
    position = end < 0 ? head.length : next(end);
  } while (bytes[position] === COMMA);
  return longest.key;
}
