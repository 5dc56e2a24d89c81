import { isDeepStrictEqual } from "node:util";
import { badArgument } from "../contract/errors.js";
import { parseJson, stringifyJson } from "../contract/json.js";
import type { Schemas } from "../contract/schemas.js";
import { validate } from "../contract/validation.js";

type Spec = Schemas["JobSpec"];

/** What a job shows beside the properties of its spec. */
const NOT_OF_THE_SPEC: (keyof Schemas["Job"])[] = [
  "id",
  "spec",
  "resolvedSpec",
  "replayOf",
  "executionStatus",
  "desiredExecutionStatus",
  "phase",
  "statusMessage",
  "health",
  "totals",
  "overallProgress",
  "createdBy",
  "createdTimestamp",
  "startedTimestamp",
  "completedTimestamp",
  "lastUpdatedTimestamp",
];

/** The new spec in a job that was read, edited and sent back. A job shows its spec twice, and either can be edited. */
export function editedSpec(shown: Schemas["Job"], sent: Schemas["EditedJob"]): Spec | undefined {
  const current = specIn(shown.spec);
  const [edited, other] = [sent.type ? sent : undefined, sent.spec]
    .flatMap((copy) => (copy ? [specIn(copy)] : []))
    // An untouched copy is not validated: a replay's source, for one, cannot be posted.
    .filter((copy) => !isDeepStrictEqual(copy, current) && !isDeepStrictEqual(copy, specIn(shown)))
    .map((copy) => validate("JobSpec", copy))
    .filter((copy) => !isAlike(copy, current));
  if (other && !isAlike(other, edited!)) {
    const message = "It was edited, and so were the same properties beside it, in another way. Edit only one of them.";
    throw badArgument({ target: "spec", message });
  }
  return edited;
}

/** Puts back the records that a key was not shown, where it sends the blank that it was shown in their place. */
export function withHiddenRecords(spec: Spec, shown: Spec, stored: Spec): Spec {
  if (spec.type === "sql" && shown.type === "sql" && stored.type === "sql") {
    const hidden = spec.query === shown.query && shown.query !== stored.query;
    return hidden ? { ...spec, query: stored.query, parameters: stored.parameters } : spec;
  }
  if (spec.type !== "batch" || spec.source.type !== "inline" || spec.source.data !== "") return spec;
  return stored.type === "batch" && stored.source.type === "inline"
    ? { ...spec, source: { ...spec.source, data: stored.source.data } }
    : spec;
}

/** The properties of the spec, as they are once they have been through JSON. */
function specIn(job: object): Record<string, unknown> {
  const spec = parseJson(stringifyJson(job)) as Record<string, unknown>;
  for (const name of NOT_OF_THE_SPEC) delete spec[name];
  // These two are worked out from the spec.
  if (spec.type === "batch") delete spec.query;
  if (spec.type === "sql") delete spec.target;
  return spec;
}

/** A job shows its target's `type` even where its spec leaves it out. */
function isAlike(one: object, other: object): boolean {
  const [a, b] = [one, other].map(specIn).map((spec) => ({ ...spec, target: { ...spec.target!, type: "table" } }));
  return isDeepStrictEqual(a, b);
}
