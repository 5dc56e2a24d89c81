import { plain } from "./terminal.js";

/** A longer cell is shown whole, but does not widen its column. */
const WIDEST_COLUMN = 60;

/** Lays out rows in columns that fit the `sample`, with columns of numbers to the right. */
export function columnLayout(
  headings: string[],
  sample: string[][],
): { header: string[]; line(row: string[]): string } {
  const columns = headings.map((heading, column) => {
    const cells = sample.map((row) => plain(row[column]!));
    const width = cells.reduce(
      (most, cell) => Math.max(most, Math.min(cell.length, WIDEST_COLUMN)),
      plain(heading).length,
    );
    return { width, isNumeric: cells.length > 0 && cells.every((cell) => /^(-?\d[\d,.e+-]*|null)$/.test(cell)) };
  });
  const line = (row: string[]): string =>
    columns
      .map(({ width, isNumeric }, column) => plain(row[column]!)[isNumeric ? "padStart" : "padEnd"](width))
      .join("  ")
      .trimEnd();
  return { header: [line(headings), line(columns.map(({ width }) => "-".repeat(width)))], line };
}

export function tableLines(headings: string[], rows: string[][]): string[] {
  const { header, line } = columnLayout(headings, rows);
  return [...header, ...rows.map(line)];
}
