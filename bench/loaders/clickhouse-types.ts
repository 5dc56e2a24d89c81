import type { ValueType } from "../../src/contract/values.js";
import { identifier } from "../../src/engine/quoting.js";
import type { Workload } from "../workloads/workload.js";

const TYPES: Partial<Record<ValueType, string>> = {
  long: "Int64",
  double: "Float64",
  boolean: "Bool",
  timestamp: "DateTime64(3, 'UTC')",
};

/** Plain types are quicker than Nullable ones. */
export function clickHouseStructure({ fields }: Workload): string {
  return fields.map(({ name, type }) => `${identifier(name)} ${TYPES[type] ?? "String"}`).join(", ");
}
