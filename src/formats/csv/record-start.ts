import type { Dialect } from "./tokenizer.js";

/**
 * Guesses where a record starts in text from the middle of a file: after the first line end that is outside quotes, or
 * 0 if no line ends. A wrong guess only costs time, since splits that do not meet are read again.
 */
export function guessRecordStart(text: Buffer, { delimiter, quote, lineEnd }: Dialect): number {
  const nextLine = text.indexOf(lineEnd) + 1;
  if (nextLine === 0 || quote === "") return nextLine;
  const [quoteByte, lineEndByte] = [quote.charCodeAt(0), lineEnd.charCodeAt(0)];
  const bounds = Buffer.from(`${delimiter}\r\n`);

  let first = text.indexOf(quoteByte, nextLine);
  while (first >= 0 && text[first + 1] === quoteByte) first = text.indexOf(quoteByte, first + 2);
  // If the first quote that is not doubled ends a cell, the next line starts inside that cell.
  const closes = first >= 0 && !bounds.includes(text[first - 1]!) && bounds.includes(text[first + 1] ?? quoteByte);
  if (!closes) return nextLine;

  for (let at = first + 1, inQuotes = false; at < text.length; at++) {
    if (text[at] === quoteByte) inQuotes = !inQuotes;
    else if (text[at] === lineEndByte && !inQuotes) return at + 1;
  }
  return nextLine;
}
