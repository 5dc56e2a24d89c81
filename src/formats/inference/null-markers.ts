/** What databases write for null. Once a file is seen to use one, it is null in a text field too. */
export const DATABASE_NULLS = new Set(["NULL", "\\N"]);

/** What programs and people write where a number or a time is missing. In a text field, `NA` may be Namibia. */
export const NULL_MARKERS = new Set([
  ...DATABASE_NULLS,
  ...["null", "Null", "(null)", "None", "nil", "NA", "N/A", "n/a", "N/a", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NaT"],
  ...["-", "--", "–", "—", "?", "."],
]);
