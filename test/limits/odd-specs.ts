import fc from "fast-check";

/** An object that has each of these properties about one time in three. */
function some(shape: Record<string, fc.Arbitrary<unknown>>): fc.Arbitrary<any> {
  const absent = { arbitrary: fc.constant(undefined), weight: 2 };
  return fc.record(Object.fromEntries(Object.entries(shape).map(([name, value]) => [name, fc.oneof(absent, value)])));
}

const FITTING = { id: "long", at: "timestamp", price: "double", note: "string", tags: "json" };
// prettier-ignore
const TYPES = ["string", "long", "double", "float", "json", "timestamp", "boolean", "decimal", "stringArray", "longArray"];

// prettier-ignore
const CALLS = [
  "CAST(# AS BIGINT) * 4611686018427387904", "1 / CAST(# AS BIGINT)", "CAST(# AS DOUBLE) * 1e308", "CAST(# AS TIMESTAMP)",
  "TIME_PARSE(#, 'yyyy-MM-dd')", "MILLIS_TO_TIMESTAMP(CAST(# AS BIGINT) * 999999999999999)", "TRY(CAST(# AS BIGINT))",
  "JSON_VALUE(PARSE_JSON(#), '$[0]' RETURNING BIGINT)", "PARSE_JSON(#)", "REPEAT(#, 3)", "ARRAY[#, NULL]", "SUBSTRING(#, -2)",
  "LN(CAST(# AS DOUBLE) - 1)", "STRING_TO_ARRAY(#, '')", "COALESCE(CAST(# AS BIGINT), 0)", "REGEXP_EXTRACT(#, '(.)$', 1)",
];

const expression = fc
  .tuple(fc.constantFrom(...Object.keys(FITTING)), fc.array(fc.constantFrom(...CALLS), { maxLength: 2 }))
  .map(([name, calls]) =>
    calls.reduce((inner, call) => call.replaceAll("#", `CAST(${inner} AS VARCHAR)`), `"${name}"`),
  );

/** What a job may say about those files, beside their name and their table. */
export const oddSpec = some({
  mappings: fc.uniqueArray(fc.record({ columnName: fc.constantFrom("a", "b", "c", "__time"), expression }), {
    minLength: 1,
    maxLength: 2,
    selector: ({ columnName }) => columnName,
  }),
  filterExpression: expression.map((text) => `(${text}) IS NOT NULL`),
  checks: fc.constant([{ name: "odd", expression: "MOD(TIME_EXTRACT(__time, 'DAY'), 3) > 0" }]),
  maxParseExceptions: fc.nat(8),
  errorHandling: some({
    onRecordError: fc.constantFrom("discard", "null", "fail"),
    onFileError: fc.constantFrom("skip", "tolerate"),
  }),
  source: fc.record({
    inputSchema: fc.option(
      fc
        .dictionary(fc.constantFrom(...Object.keys(FITTING)), fc.constantFrom(...TYPES), { maxKeys: 2 })
        .map((odd) => Object.entries({ ...FITTING, ...odd }).map(([name, dataType]) => ({ name, dataType }))),
      { freq: 3 },
    ),
    formatSettings: fc.oneof(
      { arbitrary: fc.constant(undefined), weight: 2 },
      some({ encoding: fc.constantFrom("windows-1252", "utf-16le", "shift_jis") }),
      some({
        delimiter: fc.constantFrom(",", "::", "é", " "),
        quote: fc.constantFrom("", "'"),
        skipHeaderRows: fc.nat(9),
        listDelimiter: fc.constantFrom("|", "-"),
        trim: fc.boolean(),
      }).map((settings) => ({ ...settings, format: "csv" })),
    ),
  }),
});
