import type { Schemas } from "../../contract/schemas.js";
import { TIME_COLUMN, type ValueType } from "../../contract/values.js";
import { FieldSet, type WantedField } from "../../formats/field-set.js";
import { compileCondition, compileExpression, plainField, type Scope } from "../../sql/compile.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression } from "../../sql/expression.js";
import { perRecord } from "../../sql/measures.js";
import { share } from "../../sql/fragments.js";
import { isFloating } from "../../sql/values/types.js";
import { columnProblems, type Column } from "../../tables/definition.js";
import { Problems } from "../spec/problems.js";
import { LOAD_TIME, type Recipe } from "../spec/recipe.js";
import { policyFor, type Policy } from "./policy.js";
import { withRole } from "./rollup.js";

/** A compiled expression, and the indexes of what it reads: fields or, for a check, outputs. */
export interface Formula {
  expression: Expression;
  reads: number[];
  policy: Policy;
}

export interface Output extends Formula {
  column: Column;
  /** Where no SQL is needed: the field that is the column's value as it stands, or the time of the load. */
  source?: number | "load time";
}

export interface Check extends Formula {
  spec: Schemas["Check"];
}

/** A recipe, compiled. */
export interface Transform {
  recipe: Recipe;
  /** The fields that anything reads, in the type in which it reads them. */
  fields: WantedField[];
  outputs: Output[];
  filter?: Formula;
  checks: Check[];
}

export const fieldAlias = (index: number): string => `"field ${index}"`;
export const LOAD_TIME_ALIAS = '"load time"';
export const outputAlias = (index: number): string => `"output ${index}"`;

/** Throws a 400 with everything that is wrong with the recipe's expressions. */
export function compileTransform(recipe: Recipe): Transform {
  const problems = new Problems();
  const reader = new FieldReader(recipe.fields);
  const { errorHandling, filterExpression } = recipe;
  const outputs = recipe.mappings.flatMap(
    (mapping, index) =>
      problems.at(`mappings[${index}].expression`, () => compileOutput(recipe, reader, mapping)) ?? [],
  );
  const filter =
    filterExpression === undefined
      ? undefined
      : problems.at("filterExpression", () => ({
          ...reader.reading((scope) => compileCondition(filterExpression, scope)),
          policy: policyFor(errorHandling, "transform"),
        }));
  problems.throwIfAny();
  const checks = recipe.checks.flatMap(
    (spec, index) => problems.at(`checks[${index}].expression`, () => compileCheck(errorHandling, outputs, spec)) ?? [],
  );
  problems.throwIfAny();
  return { recipe, fields: reader.fields, outputs, filter, checks };
}

function compileOutput(recipe: Recipe, reader: FieldReader, mapping: Schemas["Mapping"]): Output {
  const [{ columnName, onError }, text] = [mapping, perRecord(mapping)];
  const existing = recipe.columns.find(({ name }) => name === columnName);
  const direct = reader.direct(text, existing?.type);
  const { expression, reads } = direct ?? reader.reading((scope) => compileExpression(text, scope));
  const column = withRole(existing ?? { name: columnName, type: expression.type, nullable: true }, mapping, recipe);
  return {
    column,
    expression: convert(direct ? expression : finite(expression, reads, reader.fields), column.type),
    reads,
    source: direct ? reads[0] : text === LOAD_TIME && column.type === "timestamp" ? "load time" : undefined,
    policy: policyFor(recipe.errorHandling, "transform", onError, column.nullable),
  };
}

/** Doubles overflow to an infinity. Unless a field brought one, this makes that an error, as it is for a long. */
function finite(expression: Expression, reads: number[], fields: WantedField[]): Expression {
  if (expression.type !== "double") return expression;
  const brought = reads
    .filter((index) => isFloating(fields[index]!.type))
    .map((index) => ` AND isinf(${fieldAlias(index)}) IS NOT TRUE`);
  const sql = share(
    [expression.sql],
    (value) => `CASE WHEN isinf(${value})${brought.join("")} THEN CAST(${value} AS BIGINT) ELSE ${value} END`,
  );
  return { ...expression, sql, mayThrow: true };
}

function compileCheck(handling: Schemas["ErrorHandling"], outputs: Output[], spec: Schemas["Check"]): Check {
  const reads = new Set<number>();
  const names = outputs.map(({ column }) => column.name);
  const resolve: Scope["resolve"] = (name) => {
    const index = names.indexOf(name);
    if (index < 0) return undefined;
    reads.add(index);
    return { sql: outputAlias(index), type: outputs[index]!.column.type };
  };
  const expression = compileCondition(spec.expression, { names, resolve, now: LOAD_TIME_ALIAS });
  return { spec, expression, reads: [...reads], policy: policyFor(handling, "check", spec.onError) };
}

type Reading = Pick<Formula, "expression" | "reads">;

/** Numbers the fields that expressions read. */
class FieldReader {
  readonly fields: WantedField[] = [];
  #schema: Map<string, WantedField>;
  #indexes = new Map<string, number>();

  constructor(schema: WantedField[]) {
    this.#schema = new Map(schema.map((field) => [field.name, field]));
  }

  reading(compile: (scope: Scope) => Expression): Reading {
    const reads = new Set<number>();
    const resolve: Scope["resolve"] = (name) => {
      const field = this.#schema.get(name);
      if (!field) return undefined;
      const index = this.#indexOf(field);
      reads.add(index);
      return { sql: fieldAlias(index), type: field.type };
    };
    const expression = compile({ names: [...this.#schema.keys()], resolve, now: LOAD_TIME_ALIAS });
    return { expression, reads: [...reads] };
  }

  /**
   * A mapping that is a field, or only converts a text field, needs no SQL: the format reads the field straight into
   * the column's type, by the same rules. JSON is the exception, since a JSON string is itself a JSON value.
   */
  direct(text: string, columnType: ValueType | undefined): Reading | undefined {
    const reference = plainField(text);
    const field = reference && this.#schema.get(reference.name);
    if (!reference || !field) return undefined;
    const type = reference.as ?? columnType ?? field.type;
    if (type !== (columnType ?? type) || (type !== field.type && (field.type !== "string" || type === "json")))
      return undefined;
    const index = this.#indexOf({ ...field, type, inferred: field.inferred && type === field.type });
    return { expression: plain(fieldAlias(index), type), reads: [index] };
  }

  #indexOf(field: WantedField): number {
    const key = `${field.type} ${field.name}`;
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.fields.push(field) - 1);
    return this.#indexes.get(key)!;
  }
}

/** What to ask of a format. `late` names fields that an earlier part of the job has already found. */
export function fieldSetFor({ recipe, fields, outputs }: Transform, late: string[] = []): FieldSet {
  const unread = [...recipe.fields.map(({ name }) => name), ...recipe.exclusions];
  if (!recipe.discovers) return new FieldSet(fields, unread);
  const taken = [
    ...new Set([TIME_COLUMN, ...[...recipe.columns, ...outputs.map(({ column }) => column)].map(({ name }) => name)]),
  ];
  const fieldSet = new FieldSet(fields, unread, (name, admitted) => {
    const [problem] = columnProblems([...taken, ...admitted.map((field) => field.name), name]);
    return problem && `The field {value} cannot become a column. ${problem.message}`;
  });
  for (const name of late) fieldSet.admit(name);
  return fieldSet;
}

/** The transform's outputs, then one for each field that a batch has beyond the transform's own. */
export function outputsFor({ fields, outputs, recipe }: Transform, found: WantedField[]): Output[] {
  const late = found.slice(fields.length).map(({ name, type }, offset): Output => {
    const index = fields.length + offset;
    const policy = policyFor(recipe.errorHandling, "transform", undefined, true);
    return {
      column: { name, type, nullable: true },
      expression: plain(fieldAlias(index), type),
      reads: [index],
      source: index,
      policy,
    };
  });
  return [...outputs, ...late];
}
