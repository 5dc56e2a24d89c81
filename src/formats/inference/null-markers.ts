/** What programs and people write where a number or a time is missing. In a text field, `NA` may be Namibia. */
export const NULL_MARKERS = new Set([
  ...[
    "NULL",
    "\\N",
    "null",
    "Null",
    "(null)",
    "None",
    "nil",
    "NA",
    "N/A",
    "n/a",
    "N/a",
    "n.a.",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NaT",
  ],
  ...["-", "--", "–", "—", "?", "."],
]);
