import type { ValueType } from "../../contract/values.js";
import { engineType } from "../../engine/types.js";
import { convert } from "../../sql/conversions.js";
import { plain, type Expression } from "../../sql/expression.js";
import { matches, onlyIf } from "../../sql/fragments.js";
import { elementOf, isArray, isExact, isFloating, isNumber } from "../../sql/values/types.js";
import type { WantedField } from "../field-set.js";
import { convertDoubt } from "./doubts.js";

// A record of a typed format reaches the decoder as JSON: always from Avro, and from the others in a replay. Its values
// must convert as their own types do, not as text does: a timestamp to milliseconds, say, and NaN to a double.

const NOT_FINITE = "(?:NaN|-?Infinity)";
const ELEMENT = String.raw`(?:"${NOT_FINITE}"|null|-?[\d.]+(?:e[+-]?\d+)?)`;

/** Which of a field's tokens have to be read as the `stored` type before they become the `wanted` one. */
export function tokensToRetype(stored: ValueType, wanted: ValueType): "all" | "unusual" | undefined {
  if (stored === wanted) return holdsFloating(stored) ? "unusual" : undefined;
  if (wanted === "string" || stored === "json" || (isExact(stored) && isNumber(wanted))) return undefined;
  return (stored === "string") === (wanted === "json") ? "all" : undefined;
}

/** The ways in which such a token can give the field's value. A correction need not be of the stored type. */
export function convertStored(text: string, stored: ValueType, field: WantedField): Expression[] {
  const value = readStored(text, stored);
  return [convert(plain(value, stored), field.type), convertDoubt(onlyIf(`${value} IS NULL`, text), field)];
}

function holdsFloating(type: ValueType): boolean {
  return isFloating(isArray(type) ? elementOf(type) : type);
}

function readStored(text: string, type: ValueType): string {
  const { sql } = convert(plain(text, "string"), type);
  if (!holdsFloating(type)) return sql;
  const pattern = isArray(type) ? String.raw`\[(?:${ELEMENT},)*"${NOT_FINITE}"(?:,${ELEMENT})*\]` : NOT_FINITE;
  return `CASE WHEN ${matches(text, pattern)} THEN TRY_CAST(replace(${text}, '"', '') AS ${engineType(type)}) ELSE ${sql} END`;
}
