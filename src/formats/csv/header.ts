import { spellingOfTime } from "../inference/dates.js";
import { NULL_MARKERS } from "../inference/null-markers.js";
import type { HeadRow } from "./head-rows.js";

// Tells a header from a record, and from the title above it, by the kinds of their cells.

type Kind = "empty" | "number" | "time" | "boolean" | "text";

const NUMBER = /^[-+]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?$/i;
const DATE_OR_CLOCK = /^\d{1,4}[-/:]\d\d?([-/:]\d|$)/;
const YEAR = /^(19|20)\d\d$/;
const ADDRESS = /\w@\w+\.|:\/\//;
const COMMENT = /^(#|\/\/)/;

const MOST_TITLE_ROWS = 20;
/** How many of the rows below a row it is compared with. */
const COMPARED_ROWS = 7;

export function kindOf(cell: string): Kind {
  if (cell === "" || NULL_MARKERS.has(cell)) return "empty";
  if (NUMBER.test(cell)) return "number";
  if (DATE_OR_CLOCK.test(cell) || spellingOfTime(cell)) return "time";
  return /^(true|false)$/i.test(cell) ? "boolean" : "text";
}

export function isValue(kind: Kind): boolean {
  return kind !== "empty" && kind !== "text";
}

export function commonest<T>(items: T[]): T | undefined {
  const counts = new Map<T, number>();
  let best: T | undefined;
  for (const item of items) {
    counts.set(item, (counts.get(item) ?? 0) + 1);
    if (best === undefined || counts.get(item)! > counts.get(best)!) best = item;
  }
  return best;
}

/** A row's length without the empty cells at its end. */
export function reachOf({ cells }: HeadRow): number {
  return cells.findLastIndex((cell) => cell !== "") + 1;
}

/**
 * What a row is, going by the columns below it that hold numbers, times or booleans. `unknown` means that they hold only
 * text, and `doubtful` that there are signs of both.
 */
export function judgeRow(row: HeadRow, below: HeadRow[]): "header" | "record" | "doubtful" | "unknown" {
  const compared = below.slice(0, COMPARED_ROWS);
  let [fits, misfits, gaps] = [0, 0, 0];
  row.cells.forEach((cell, index) => {
    const kinds = compared.map(({ cells }) => kindOf(cells[index] ?? "")).filter((kind) => kind !== "empty");
    const own = kindOf(cell);
    const usual = below.length === 0 ? own : (kinds.find(isValue) ?? "empty");
    // One number among words does not make a column of numbers.
    if (!isValue(usual) || kinds.filter((kind) => kind === usual).length * 2 < kinds.length) return;
    if (own === "empty") gaps++;
    else if (own === usual) fits++;
    else misfits++;
  });
  if (fits + misfits === 0) return gaps > 0 || resembles(row, below) ? "doubtful" : "unknown";
  if (fits === 0) return "header";
  if (namesYears(row) && !compared.some(namesYears)) return "header";
  if (misfits === 0) return "record";
  return "doubtful";
}

/** Among words, all that can give a record away is an address, or a word that comes again in its column. */
function resembles({ cells }: HeadRow, below: HeadRow[]): boolean {
  return cells.some(
    (cell, index) => ADDRESS.test(cell) || (cell !== "" && below.some((row) => row.cells[index] === cell)),
  );
}

/** As in `country,2023,2024`: its only numbers are years, in order. */
function namesYears({ cells }: HeadRow): boolean {
  const numbers = cells.filter((cell) => kindOf(cell) === "number");
  const inOrder = numbers.every((cell, index) => index === 0 || cell > numbers[index - 1]!);
  return numbers.length > 1 && inOrder && numbers.every((cell) => YEAR.test(cell));
}

/** How many of the rows are a title: each far emptier than a row that is plainly the header of those that follow. */
export function countTitleRows(rows: HeadRow[]): number {
  const sizes = rows.slice(0, MOST_TITLE_ROWS + 1).map(({ cells }) => new Set(cells.filter(Boolean)).size);
  const isTitle = (index: number, header: number): boolean => {
    const { cells } = rows[index]!;
    if (sizes[index]! <= 1) return true;
    if (COMMENT.test(cells[0]!) && cells.length !== rows[header]!.cells.length) return true;
    return sizes[index]! * 2 <= sizes[header]! && !isValue(kindOf(cells[0]!));
  };
  return Math.max(
    0,
    sizes.findLastIndex(
      (size, header) =>
        header > 0 &&
        size > 1 &&
        sizes.every((_, index) => index >= header || isTitle(index, header)) &&
        isHeaderBelowTitle(rows, header, sizes),
    ),
  );
}

function isHeaderBelowTitle(rows: HeadRow[], index: number, sizes: number[]): boolean {
  const [above, row, below] = [rows[index - 1]!, rows[index]!, rows.slice(index + 1)];
  if (below.filter((each) => fitsUnder(row, each)).length * 2 <= below.length) return false;
  const verdict = judgeRow(row, below);
  if (verdict !== "unknown") return verdict === "header";
  // Among rows of words, the title has to stand out by itself: `name` above `Smith, Ann` is a header.
  if (row.line > above.next.line) return true;
  const isPhrase = above.cells.length === 0 || /\s|^```/.test(above.cells[0]!);
  return sizes.slice(0, index).every((size) => size <= 1) && (isPhrase || sizes[index]! > 2);
}

/** Whether a row has the header's cells, give or take empty ones at its end. */
export function fitsUnder(header: HeadRow, row: HeadRow): boolean {
  return row.cells.length >= reachOf(header) && reachOf(row) <= header.cells.length;
}
