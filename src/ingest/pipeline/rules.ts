import { TIME_COLUMN } from "../../contract/values.js";
import type { Flaw } from "../../formats/batch.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression, type Failure } from "../../sql/expression.js";
import { policyFor, stricter, type Policy, type Rule } from "./policy.js";
import { fieldAlias, outputAlias, type Check } from "./transform.js";
import { guard, type Work } from "./work.js";

/** A rule, and what the judge must know to weigh it against a record's other errors. */
export interface SitedRule extends Rule {
  /** The field whose conversion this is. */
  field?: number;
  /** Only a consequence, and not worth reporting, where one of these fields failed. */
  followsFrom?: number[];
  ofFilter?: boolean;
  /** The record has no values at all, so nothing else is worth reporting. */
  unreadable?: boolean;
}

/** One place where a record can go wrong. The first of its cases that holds is the record's error there. */
export interface Site {
  /** SQL that is true where the site needs looking into. */
  suspect: string;
  cases: { when: string; value?: string; rule: SitedRule }[];
}

type Place = Omit<SitedRule, "code" | "message">;

const OVERFLOW = "The result is out of range for its type.";

/** Every rule has the same properties in the same order, or V8 would recompile the loops over errors for each batch. */
function ruleAt(place: Place, code: SitedRule["code"], message: string): SitedRule {
  const { stage, columnName, fieldName, fieldIndex, policy, field, followsFrom, ofFilter, unreadable } = place;
  return { stage, code, message, columnName, fieldName, fieldIndex, policy, field, followsFrom, ofFilter, unreadable };
}

function failureCases(work: Work, expression: Expression, place: Place, valueOnThrow?: string): Site["cases"] {
  const caseOf = ({ when, value, code, message, fieldName }: Failure): Site["cases"][number] => ({
    when: guard(work, expression, when),
    value: guard(work, expression, value),
    rule: ruleAt({ ...fieldPlace(work, fieldName), ...place }, code, message),
  });
  // Even a null has a hash, and DuckDB cannot answer for one from statistics without evaluating the expression.
  const threw = { when: `TRY(hash(${expression.sql})) IS NULL`, value: valueOnThrow };
  const cases = expression.failures.map(caseOf);
  return work.guarded && expression.mayThrow
    ? [{ ...threw, rule: ruleAt(place, "OutOfRange", OVERFLOW) }, ...cases]
    : cases;
}

function fieldPlace({ transform }: Work, fieldName: string | undefined): Pick<Rule, "fieldName" | "fieldIndex"> {
  const index = transform.recipe.fields.findIndex(({ name }) => name === fieldName);
  return fieldName === undefined ? {} : { fieldName, fieldIndex: index < 0 ? undefined : index };
}

/** The name of the one field that something reads. */
function soleField({ batch }: Work, reads: number[]): string | undefined {
  return reads.length === 1 ? batch.fields[reads[0]!]!.name : undefined;
}

/** A field's error is told once, under the column of its own name or else the first that it feeds. */
function placeOfField(work: Work, field: number): Place {
  const { name } = work.batch.fields[field]!;
  const fed = work.outputs.filter(({ reads }) => reads.includes(field));
  const policies: Policy[] = fed.map(({ policy }) => policy);
  if (fed.length === 0) policies.push(policyFor(work.transform.recipe.errorHandling, "transform"));
  const { column } = fed.find(({ column }) => column.name === name) ?? fed[0] ?? {};
  const ofFilter = work.transform.filter?.reads.includes(field);
  return {
    stage: "transform",
    columnName: column?.name,
    ...fieldPlace(work, name),
    policy: policies.reduce(stricter),
    field,
    ofFilter,
  };
}

export function fieldSite(work: Work, field: number, value: Expression): Site {
  return { suspect: `${fieldAlias(field)} IS NULL`, cases: failureCases(work, value, placeOfField(work, field)) };
}

export function outputSite(work: Work, index: number): Site {
  const { column, expression, reads, policy } = work.outputs[index]!;
  const place: Place = {
    stage: "transform",
    columnName: column.name,
    ...fieldPlace(work, soleField(work, reads)),
    policy,
  };
  const sole = reads.length === 1 ? asText(fieldAlias(reads[0]!), work.batch.fields[reads[0]!]!.type) : undefined;
  const required = column.nullable ? [] : [{ when: "true", rule: nullRule(work, index) }];
  return {
    suspect: `${outputAlias(index)} IS NULL`,
    cases: [...failureCases(work, expression, place, sole), ...required],
  };
}

/** For a column that cannot be null. */
export function nullRule(work: Work, index: number): SitedRule {
  const { column, reads } = work.outputs[index]!;
  const { errorHandling, mappings } = work.transform.recipe;
  const field = soleField(work, reads);
  const reason = field === undefined ? "its mapping gives null" : `the field "${field}" is missing or null`;
  const place: Place = {
    stage: "load",
    columnName: column.name,
    ...fieldPlace(work, field),
    policy: policyFor(errorHandling, "load", mappings[index]?.onError),
    followsFrom: reads,
  };
  const code = column.name === TIME_COLUMN ? "InsertTimeNull" : "NullNotAllowed";
  return ruleAt(place, code, `The column "${column.name}" needs a value, but ${reason}.`);
}

export function filterSite(work: Work, passes: string): Site[] {
  const { filter } = work.transform;
  if (!filter) return [];
  const place: Place = {
    stage: "transform",
    ...fieldPlace(work, soleField(work, filter.reads)),
    policy: filter.policy,
    ofFilter: true,
  };
  const cases = failureCases(work, filter.expression, place);
  return [
    {
      suspect: `${passes} IS NULL`,
      cases: cases.map((each) => ({
        ...each,
        rule: ruleAt(each.rule, each.rule.code, `In the filter: ${each.rule.message}`),
      })),
    },
  ];
}

export function checkSite(work: Work, { spec, expression, reads, policy }: Check): Site {
  const column = reads.length === 1 ? work.outputs[reads[0]!]!.column : undefined;
  const place: Place = { stage: "check", columnName: column?.name, policy };
  const value = column && asText(outputAlias(reads[0]!), column.type);
  const message = `The check "${spec.name}" failed: ${spec.expression} is false${column ? " for {value}" : ""}.`;
  const failed = {
    when: `NOT ${guard(work, expression, `(${expression.sql})`)}`,
    value,
    rule: ruleAt(place, "CheckFailed", message),
  };
  // A conversion that fails inside a check only makes it null, which passes.
  return { suspect: "true", cases: [...failureCases(work, { ...expression, failures: [] }, place, value), failed] };
}

function asText(sql: string, type: Expression["type"]): string {
  return convert(plain(sql, type), "string").sql;
}

/** Turns what a format found wrong into rules, one for each kind of flaw. */
export function flawRules(work: Work): (flaw: Flaw) => SitedRule {
  const { errorHandling } = work.transform.recipe;
  const byField: Map<string, SitedRule>[] = [];
  return ({ code, message, field }) => {
    const known = (byField[(field ?? -1) + 1] ??= new Map());
    let rule = known.get(message);
    if (!rule) {
      const stage = code === "InvalidValue" ? "transform" : "parse";
      const place: Place =
        field === undefined
          ? { stage, policy: policyFor(errorHandling, stage), unreadable: true }
          : placeOfField(work, field);
      known.set(message, (rule = ruleAt(place, code, message)));
    }
    return rule;
  };
}
