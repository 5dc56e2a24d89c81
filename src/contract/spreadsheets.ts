/** A spreadsheet runs a cell that starts like this, unless an apostrophe leads it. JavaScript and DuckDB read it alike. */
export const FORMULA_START = String.raw`^(\s*[-+=@＝＋－＠]|[\t\r\n])`;
