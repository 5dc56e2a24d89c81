import { NULL_MARKERS } from "../inference/null-markers.js";
import type { Head, Layout } from "../text/layout.js";
import { firstRows, type HeadRow } from "./head-rows.js";
import { commonest } from "./header.js";
import { numberPattern, THOUSANDS_MARKS } from "./number-spelling.js";
import type { DecimalMark, NumberMarks, ThousandsMark } from "./number-spelling.js";

const ROWS = 1000;
const GLANCE_BYTES = 128 * 1024;

// Most files have no number that these match, in their bytes, and are spared a look at each cell.
const GROUPED = /\d(?:[ ']|\xc2\xa0|\xe2\x80[\x99\xaf])\d{3}(?!\d)/;
const MARKED: Record<string, RegExp> = { ",": /" *[-+]?[\d.]+,\d/, ";": /\d,\d|\d\.\d{3}(?!\d)/ };
const MARKED_ELSEWHERE = /\d,\d|\d\.\d{3}\.\d{3}/;

const UNSURE_POINT =
  'A number such as 1.234 could be read in two ways, and nothing else in the file says which, so none is read as a number. Set formatSettings.decimalSeparator to "." or ",".';

/** The numbers of one column that have a mark in them, by the decimal separators with which they can be read. */
type Column = Record<DecimalMark | "either", string[]>;

/** Guesses the separators that are not stated. `1,234` is only ever read where other numbers show what its mark means. */
export function guessNumberMarks(
  head: Head,
  layout: Layout,
  rows: Iterable<HeadRow>,
): { marks: NumberMarks; doubt?: string } {
  const { delimiter = ",", decimalSeparator, thousandsSeparator } = layout;
  const stated = decimalSeparator ?? (thousandsSeparator === "," ? "." : undefined);
  if (stated && thousandsSeparator !== undefined) return { marks: {} };
  const glance = head.bytes.toString("latin1", head.start, Math.min(head.length, GLANCE_BYTES));
  if (stated !== "," && !mayHaveMarks(glance, delimiter)) return { marks: {} };

  const columns = numberColumns(firstRows(rows, ROWS), layout);
  const [points, commas] = [countShowing(columns, "."), countShowing(columns, ",")];
  const isUnsure = columns.some(({ either }) => either.some((cell) => cell.includes(".")));
  if (!stated && points + commas === 0 && delimiter === ";" && isUnsure) {
    // With a decimal comma and no thousands separator, a point is never read. With a decimal point, a comma is not.
    const hasCommas = columns.some(({ either }) => either.some((cell) => cell.includes(",")));
    if (!hasCommas)
      return { marks: { decimalSeparator: ",", thousandsSeparator: thousandsSeparator ?? "" }, doubt: UNSURE_POINT };
  }

  const decimal = stated ?? (commas > points ? "," : ".");
  // What one column shows holds for the others only where the delimiter points the same way.
  const isFileWide =
    stated !== undefined ||
    (decimal === "," ? points === 0 && delimiter === ";" : commas === 0 && points > 0 && delimiter === ",");
  const thousands = thousandsSeparator ?? guessThousands(columns, decimal, isFileWide);
  // A decimal separator that is shown counts as stated when it is posted again, so the other must be shown too.
  const isPlain = decimal === "." && thousands === "";
  return { marks: isPlain ? {} : { decimalSeparator: decimal, thousandsSeparator: thousands } };
}

/** A search for one character is far quicker than for a pattern, so each pattern waits for one that it needs. */
function mayHaveMarks(glance: string, delimiter: string): boolean {
  if ([" ", "'", "\xc2", "\xe2"].some((mark) => glance.includes(mark)) && GROUPED.test(glance)) return true;
  return (delimiter !== "," || glance.includes('"')) && (MARKED[delimiter] ?? MARKED_ELSEWHERE).test(glance);
}

function countShowing(columns: Column[], decimal: DecimalMark): number {
  return columns.reduce((sum, column) => sum + column[decimal].length, 0);
}

function numberColumns(rows: HeadRow[], { columns = [], delimiter }: Layout): Column[] {
  const sound = rows.filter(({ cells }) => cells.length >= columns.length);
  return columns.flatMap((_, index) => {
    const column: Column = { ".": [], ",": [], either: [] };
    let lead = 0;
    for (const { cells } of sound) {
      const cell = cells[index]!;
      if (cell === "" || NULL_MARKERS.has(cell)) continue;
      const reading = /^[-+]?\d+$/.test(cell) ? "plain" : readingOf(cell);
      lead += reading ? 1 : -2;
      if (reading && reading !== "plain") column[reading].push(cell);
    }
    // Between commas, a quoted "1,2" is as likely a list as a number.
    if (delimiter === "," && !column[","].some((cell) => /\d\D\d{3},/.test(cell) && !/,.*,/.test(cell)))
      column[","] = [];
    return lead >= 0 ? [column] : [];
  });
}

function readingOf(cell: string): keyof Column | undefined {
  if (!/^[-+]?[.,]?\d/.test(cell)) return undefined;
  const fits = (decimal: DecimalMark): boolean =>
    THOUSANDS_MARKS.some((thousands) => numberPattern(decimal, thousands).test(cell));
  const [point, comma] = [fits("."), fits(",")];
  return point && comma ? "either" : point ? "." : comma ? "," : undefined;
}

function guessThousands(columns: Column[], decimal: DecimalMark, isFileWide: boolean): ThousandsMark | "" {
  const marksIn = (cells: string[]): ThousandsMark[] =>
    cells.flatMap((cell) =>
      numberPattern(decimal).test(cell)
        ? []
        : THOUSANDS_MARKS.filter((mark) => numberPattern(decimal, mark).test(cell)),
    );
  const other = decimal === "." ? "," : ".";
  const found = columns.map((column) => ({ column, marks: marksIn([...column[decimal], ...column.either]) }));
  const mark = commonest(found.flatMap(({ marks }) => marks)) ?? "";
  if (mark !== other || isFileWide) return mark;
  const users = found.filter(({ marks }) => marks.includes(other)).map(({ column }) => column);
  return countShowing(columns, other) === 0 && countShowing(users, decimal) > 0 ? mark : "";
}
