import type { Schemas } from "../../contract/schemas.js";
import { didYouMean } from "../../contract/suggestions.js";
import { scaleProblem, TIME_COLUMN, toValueType } from "../../contract/values.js";
import { isKnownEncoding } from "../../formats/text/encoding.js";
import { checkExpression } from "../../sql/compile.js";
import { perRecord } from "../../sql/measures.js";
import { columnProblems, type TableDefinition } from "../../tables/definition.js";
import { compileTransform } from "../pipeline/transform.js";
import { Problems } from "./problems.js";
import type { LoadSpec } from "./recipe.js";
import { needsSample, resolveRecipe } from "./resolve.js";

/** Throws a 400 with everything that can be known to be wrong with a spec without reading its source. */
export function checkLoadSpec(spec: LoadSpec, table: TableDefinition): void {
  const problems = new Problems();
  checkFormat(spec.source.formatSettings ?? {}, problems);
  checkInputSchema(spec.source.inputSchema ?? [], problems);
  checkColumns(spec, table, problems);
  checkExpressions(spec, table, problems);
  problems.throwIfAny();
  if (!needsSample(spec)) compileTransform(resolveRecipe("", spec, table));
}

export function checkFormat(
  {
    encoding,
    delimiter = ",",
    quote = '"',
    columns = [],
    decimalSeparator = ".",
    thousandsSeparator,
  }: Schemas["FormatSettings"],
  problems: Problems,
  path: string = "source.formatSettings",
): void {
  const at = (name: string): string => `${path}.${name}`;
  if (encoding !== undefined && !isKnownEncoding(encoding)) {
    problems.add(
      at("encoding"),
      `There is no encoding "${encoding}". Common ones are utf-8, utf-16, windows-1252 and latin1.`,
    );
  }
  if (/[\r\n\0]/.test(delimiter)) problems.add(at("delimiter"), "It cannot hold a line end or a NUL.");
  if (delimiter === "\\t")
    problems.add(at("delimiter"), 'This is a backslash and a t. In JSON, a tab is "\\t", with one backslash.');
  if (!/^[!-~]?$/.test(quote) || (quote !== "" && delimiter.includes(quote))) {
    problems.add(at("quote"), "It must be one ASCII character that is not in the delimiter, or empty for none.");
  }
  if (thousandsSeparator === decimalSeparator) {
    problems.add(at("thousandsSeparator"), "It is the decimal separator too. Set decimalSeparator to the other mark.");
  }
  for (const index of repeats(columns))
    problems.add(at(`columns[${index}]`), `The name "${columns[index]}" is there twice.`);
}

function checkInputSchema(fields: Schemas["InputField"][], problems: Problems): void {
  for (const index of repeats(fields.map(({ name }) => name))) {
    problems.add(`source.inputSchema[${index}].name`, `The field "${fields[index]!.name}" is there twice.`);
  }
  fields
    .map(scaleProblem)
    .forEach((message, index) => message && problems.add(`source.inputSchema[${index}].scale`, message));
}

function repeats(names: string[]): number[] {
  const firsts = new Map(names.map((name, index) => [name, index] as const).reverse());
  return names.flatMap((name, index) => (firsts.get(name) === index ? [] : [index]));
}

function checkColumns(
  { mappings = [], useSchemaDiscovery }: LoadSpec,
  table: TableDefinition,
  problems: Problems,
): void {
  const mapped = mappings.map(({ columnName }) => columnName);
  const existing = table.columns.map(({ name }) => name);
  const unmapped = existing.filter((name) => !mapped.includes(name));
  const target = (index: number): string => `mappings[${index}].columnName`;
  for (const problem of columnProblems([...unmapped, ...mapped], (index) => target(index - unmapped.length))) {
    problems.add(problem.target, problem.message);
  }
  mapped.forEach((name, index) => {
    if (table.schemaMode !== "strict" || existing.includes(name)) return;
    problems.add(
      target(index),
      `The table "${table.name}" is strict and has no column "${name}".${didYouMean(name, existing)}`,
    );
  });
  if (mappings.length === 0 || useSchemaDiscovery) return;
  for (const { name, nullable } of table.columns) {
    if (!nullable && name !== TIME_COLUMN && unmapped.includes(name))
      problems.add("mappings", `The column "${name}" cannot be null, so it needs a mapping.`);
  }
}

function checkExpressions(
  { source, mappings = [], filterExpression, checks = [], useSchemaDiscovery }: LoadSpec,
  table: TableDefinition,
  problems: Problems,
): void {
  const declared = source.inputSchema ?? [];
  const fields = new Map(
    declared.map(({ name, dataType, ...digits }) => [name, dataType && toValueType({ dataType, ...digits })]),
  );
  const check = (target: string, text: string, known: typeof fields, open: boolean): void =>
    problems.at(target, () =>
      checkExpression(text, {
        names: [...known.keys()],
        resolve: (name) => (known.has(name) || open ? { sql: "NULL", type: known.get(name) ?? "unknown" } : undefined),
      }),
    );

  const anyField = declared.length === 0 || useSchemaDiscovery === true;
  mappings.forEach((mapping, index) => {
    const target = `mappings[${index}].expression`;
    problems.at(target, () => check(target, perRecord(mapping), fields, anyField));
    if (mapping.isAggregation && table.type !== "aggregate") {
      problems.add(
        `mappings[${index}].isAggregation`,
        `It needs an aggregate table, and "${table.name}" is a detail table.`,
      );
    }
  });
  if (filterExpression !== undefined) check("filterExpression", filterExpression, fields, anyField);

  const outputs = [
    TIME_COLUMN,
    ...(mappings.length > 0 ? mappings.map(({ columnName }) => columnName) : fields.keys()),
  ];
  const columns = new Map(outputs.map((name) => [name, table.columns.find((column) => column.name === name)?.type]));
  const anyColumn = useSchemaDiscovery === true || (mappings.length === 0 && anyField);
  checks.forEach(({ expression }, index) => check(`checks[${index}].expression`, expression, columns, anyColumn));
}
