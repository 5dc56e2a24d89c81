import { didYouMean } from "../../contract/suggestions.js";
import { excerpt, refuse } from "../refusal.js";
import { AGGREGATES } from "./aggregates.js";
import { ARRAY_FUNCTIONS } from "./arrays.js";
import type { Definition } from "./definition.js";
import { GENERAL_FUNCTIONS } from "./general.js";
import { JSON_FUNCTIONS } from "./json.js";
import { NUMERIC_FUNCTIONS } from "./numeric.js";
import { PATTERN_FUNCTIONS } from "./patterns.js";
import { STRING_FUNCTIONS } from "./strings.js";
import { TIME_FUNCTIONS } from "./time.js";

/** Every function there is. The compiler, the reference page and the tests of its examples all read this. */
export const FAMILIES: Record<string, Definition[]> = {
  General: GENERAL_FUNCTIONS,
  Time: TIME_FUNCTIONS,
  Strings: STRING_FUNCTIONS,
  Patterns: PATTERN_FUNCTIONS,
  Numbers: NUMERIC_FUNCTIONS,
  JSON: JSON_FUNCTIONS,
  Arrays: ARRAY_FUNCTIONS,
  Aggregates: AGGREGATES,
};

/** Functions of Druid, or of other dialects, that are left out. A name that ends in * is a prefix. */
export const REFUSED: [names: string[], advice: string][] = [
  [
    ["DS_*", "HLL_*", "THETA_*", "TDIGEST_*", "BLOOM_*", "APPROX_COUNT_DISTINCT_*", "APPROX_QUANTILE_*"],
    "There are no sketches. Use COUNT(DISTINCT x), APPROX_COUNT_DISTINCT or APPROX_QUANTILE.",
  ],
  [["LOOKUP"], "There are no lookups. Join a table, or use CASE."],
  [["MV_*", "ARRAY_TO_MV", "STRING_TO_MV"], "There are no multi-value strings. Use an array and the ARRAY_ functions."],
  [["IPV4_*", "IPV6_*"], "Match addresses with LIKE or REGEXP_LIKE."],
  [
    [
      "ROW_NUMBER",
      "RANK",
      "DENSE_RANK",
      "PERCENT_RANK",
      "CUME_DIST",
      "NTILE",
      "LAG",
      "LEAD",
      "FIRST_VALUE",
      "LAST_VALUE",
    ],
    "There are no window functions.",
  ],
  [["GROUPING"], "There are no grouping sets. Combine queries with UNION ALL."],
  [
    ["JSON_PATHS", "JSON_MERGE", "JSON_QUERY_ARRAY"],
    "Use JSON_KEYS, JSON_OBJECT, or JSON_QUERY with a CAST to an array.",
  ],
  [["HUMAN_READABLE_*"], "Use STRING_FORMAT."],
  [["BITWISE_CONVERT_*", "DECODE_BASE64_COMPLEX"], "Values cannot be reinterpreted as bits or bytes."],
  [["TRY_CAST"], "Write TRY(CAST(x AS type))."],
  [["UNNEST"], "It belongs in FROM: CROSS JOIN UNNEST(array) AS t(element)."],
];

const BY_NAME = new Map(
  Object.values(FAMILIES)
    .flat()
    .flatMap((definition) =>
      [definition.name, ...(definition.aliases ?? [])].map((name) => [name, definition] as const),
    ),
);

export function findFunction(name: string): Definition {
  const definition = BY_NAME.get(name);
  if (definition) return definition;
  const covers = (entry: string): boolean =>
    entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : name === entry;
  const advice = REFUSED.find(([names]) => names.some(covers))?.[1];
  const shown = excerpt(name);
  return refuse(
    advice
      ? `${shown} is not supported. ${advice}`
      : `There is no function ${shown}.${didYouMean(shown, BY_NAME.keys())}`,
  );
}
