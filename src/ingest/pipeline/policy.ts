import type { Schemas } from "../../contract/schemas.js";
import type { Cause } from "../../rejects/reject.js";

export type Policy = Schemas["ErrorPolicy"];

/** A cause, with what the job wants done about it. */
export interface Rule extends Cause {
  policy: Policy;
}

/** Where one record's errors disagree, the earliest of these decides. */
const STRICTNESS: Policy[] = ["fail", "keep", "discard", "null"];

export function stricter(a: Policy, b: Policy): Policy {
  return a === b || STRICTNESS.indexOf(a) < STRICTNESS.indexOf(b) ? a : b;
}

/** The policy for a step of `stage`. `own` is its `onError`, and `nullable` whether a column could take a null instead. */
export function policyFor(
  handling: Schemas["ErrorHandling"],
  stage: Schemas["Stage"],
  own?: Policy,
  nullable = false,
): Policy {
  const policy = own ?? handling.stages?.[stage] ?? handling.onRecordError ?? "keep";
  return policy === "null" && !nullable ? "keep" : policy;
}
