import type { Head, Layout } from "../text/layout.js";
import { firstRows, headRows, type HeadRow, type Position } from "./head-rows.js";
import { commonest, countTitleRows, fitsUnder, isValue, judgeRow, kindOf, reachOf } from "./header.js";
import { looseName } from "./names.js";

const DELIMITERS = [",", ";", "\t", "|"];
const TSV = /\.tsv(\.\w+)?$/i;
const ROWS = 30;
const GLANCE_BYTES = 4096;

/** How a file's first rows are laid out. */
export interface Structure {
  /** With `delimiter` and `trim` settled. */
  layout: Layout;
  title: HeadRow[];
  header?: HeadRow;
  /** The header might be a record or a title. */
  doubtful: boolean;
  records: HeadRow[];
  /** How many fields a record has, and how many empty cells follow them. */
  width: number;
  trailingDelimiters: number;
}

/** Reads the head with each delimiter that it might have, and takes the one that makes the best table of it. */
export function guessStructure(head: Head, given: Layout, top: Position): Structure {
  const glance = head.bytes.toString("latin1", top.start, Math.min(head.length, top.start + GLANCE_BYTES));
  // The name's own delimiter comes first, so it stands unless another does better.
  const usual = TSV.test(head.name) ? "\t" : ",";
  const present = [
    usual,
    ...DELIMITERS.filter((mark) => mark !== usual && glance.includes(mark) && mark !== given.quote),
  ];
  const lines = glance.split(given.lineEnd ?? "\n", ROWS);
  const readings = (given.delimiter === undefined ? present : [given.delimiter]).map((delimiter) => {
    const trim = given.trim ?? (isPadded(lines, delimiter) || undefined);
    const layout = { ...given, delimiter, ...(trim !== undefined && { trim }) };
    return readStructure(firstRows(headRows(head, layout, top), ROWS), layout);
  });
  return readings.reduce((best, other) => (isBetter(merits(other), merits(best)) ? other : best));
}

/** Spaces around cells are dropped only where they are the file's habit. Around a few values, they belong to them. */
function isPadded(lines: string[], delimiter: string): boolean {
  const [after, before] = [`${delimiter} `, ` ${delimiter}`];
  if (!lines.some((line) => line.includes(after) || line.includes(before))) return false;
  const bare = lines.map((line) => line.replace(/"[^"]*"/g, '"').trimEnd()).filter((line) => line.includes(delimiter));
  const padded = bare.filter((line) => line.includes(after) || line.includes(before));
  const throughout = padded.filter((line) =>
    line.split(delimiter).every((cell, index) => index === 0 || cell === "" || cell.startsWith(" ")),
  );
  if (padded.some((line) => line.includes(`${after}"`)) && padded.length * 2 >= bare.length) return true;
  // A header is padded like its records, or else every cell of theirs is.
  const habit = padded[0] === bare[0] ? padded : throughout;
  return habit.length >= 2 && habit.length >= (bare.length - 1) * 0.8;
}

function readStructure(rows: HeadRow[], layout: Layout): Structure {
  const { columns, skipHeaderRows, hasHeader } = layout;
  const title = rows.slice(0, skipHeaderRows === undefined && hasHeader !== false ? titleLength(rows, columns) : 0);
  const [first, ...rest] = rows.slice(title.length);
  const verdict = hasHeader !== undefined || columns || !first ? undefined : judgeRow(first, rest);
  const headed = hasHeader ?? (columns ? first !== undefined && repeats(first, columns) : verdict !== "record");
  const [header, records] = headed ? [first, rest] : [undefined, rows.slice(title.length)];
  return {
    layout,
    title,
    header,
    doubtful: verdict === "doubtful" || (verdict === "unknown" && isSparse(first!, rest)),
    records,
    ...measure(header, records, layout),
  };
}

/** It names no more than half of the columns that the next row fills, as a title above a header of words would. */
function isSparse({ cells }: HeadRow, [next]: HeadRow[]): boolean {
  return next !== undefined && next.cells.length === cells.length && cells.filter(Boolean).length * 2 <= reachOf(next);
}

/** Where the names are stated, only a header that repeats them shows that what is above it is no record. */
function titleLength(rows: HeadRow[], columns: string[] | undefined): number {
  const length = countTitleRows(rows);
  return length === 0 || !columns || repeats(rows[length]!, columns) ? length : 0;
}

function repeats({ cells }: HeadRow, columns: string[]): boolean {
  return columns.every((name, index) => looseName(name) === looseName(cells[index] ?? ""));
}

/** A last column that has neither a name nor values is only a delimiter at the end of each line. Only names can show that. */
function measure(
  header: HeadRow | undefined,
  records: HeadRow[],
  { columns, trailingDelimiters }: Layout,
): Pick<Structure, "width" | "trailingDelimiters"> {
  const usual = commonest(records.map(({ cells }) => cells.length).filter(Boolean)) ?? 0;
  const reaches = records.filter(({ cells }) => cells.length === usual).map(reachOf);
  const room = header?.cells.length ?? usual;
  const used = header
    ? Math.max(reachOf(header), Math.min(room, Math.max(0, ...reaches)))
    : Math.max(0, room - (trailingDelimiters ?? 0));
  const width = columns?.length ?? (trailingDelimiters === 0 ? room : used);
  const isHabit = usual > width && reaches.filter((reach) => reach <= width).length * 2 > records.length;
  return { width, trailingDelimiters: trailingDelimiters ?? (isHabit ? usual - width : 0) };
}

/**
 * Most important first: the share of records that fit, the share of cells that are values, and the number of fields.
 * Where all those are even, a comma is the likeliest to be part of the text.
 */
function merits({ layout, header, records, width }: Structure): number[] {
  const model = header ?? records[0];
  if (!model || width < 2 || model.cells.length < 2) return [0];
  const fitting = records.filter((row) => fitsUnder(model, row));
  if (fitting.length * 2 < records.length) return [fitting.length / records.length];
  const cells = fitting.flatMap((row) => row.cells);
  const values = cells.filter((cell) => isValue(kindOf(cell))).length;
  return [
    (fitting.length + 1) / (records.length + 1),
    values / (cells.length || 1),
    width,
    Number(layout.delimiter !== ","),
  ];
}

function isBetter(merits: number[], others: number[]): boolean {
  const index = merits.findIndex((merit, at) => merit !== others[at]);
  return index >= 0 && merits[index]! > (others[index] ?? 0);
}
