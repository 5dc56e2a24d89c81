import { counted } from "../../contract/counts.js";
import type { WantedField } from "../../formats/field-set.js";
import type { Sample } from "../../formats/format.js";
import { inOrder } from "../../formats/inference/dates.js";
import { isTimeLike, isUnit } from "../../formats/inference/epochs.js";
import type { Doubt } from "../../formats/inference/number-evidence.js";
import type { SampledTimes } from "../../formats/inference/time-evidence.js";
import { quoteName } from "../../sql/compile.js";
import type { TableDefinition } from "../../tables/definition.js";
import { listed, type Note } from "../report/notes.js";
import { isInOtherUnit, type FieldFacts } from "./field-types.js";
import { epochToTime, patternExpression, settlePatterns } from "./time-readings.js";

const MOST_REMARKS = 20;

const DECLARE = "To load it as numbers and keep the other records as rejects, declare its type in inputSchema.";

const DOUBTS: Record<Doubt["kind"], (values: string) => string> = {
  separators: (values) =>
    `has numbers with a comma or a point that the file does not show how to read (${values}). Set formatSettings.decimalSeparator and formatSettings.thousandsSeparator.`,
  "grouped codes": () =>
    "has digits in groups, which may be numbers, codes or lists. If they are numbers, declare its type in inputSchema.",
  decorated: (values) =>
    `has numbers with a currency or percent sign, brackets, or a minus that is not a leading hyphen (${values}). To load it as numbers, map it through REPLACE and CAST.`,
  quoted: () => "has numbers in quotes. To load it as numbers, declare its type in inputSchema.",
  "some numbers": (values) => `has mostly numbers, but also other text (${values}). ${DECLARE}`,
  "some times": (values) =>
    `has mostly times, but also other text (${values}). To load it as times and keep the other records as rejects, map it with TIME_PARSE.`,
  "too long": () =>
    "has whole numbers that a long or a double would change. To load it as numbers, declare it a decimal.",
};

/** Says which fields look like numbers or times but are not read as such, why, and what to set. */
export function fieldRemarks(
  fields: WantedField[],
  factsOf: (name: string) => FieldFacts,
  table: TableDefinition,
): Note[] {
  const notes = fields.flatMap((field): Note[] => {
    const facts = factsOf(field.name);
    const remark = remarkOnTimes(facts, table) ?? remarkOnEpoch(facts, field) ?? remarkOnNumbers(facts, field);
    if (remark === undefined) return [];
    const outcome = field.type === "string" && facts.columnType === undefined ? "stays text: it " : "";
    // Quotes are mostly meant, as around an id.
    const healthStatus = facts.sampled?.doubt?.kind === "quoted" && outcome ? "ok" : "warn";
    return [{ healthStatus, code: "TypeUnsettled", message: `The field ${listed([field.name])} ${outcome}${remark}` }];
  });
  if (notes.length <= MOST_REMARKS) return notes;
  const message = `There are doubts like these about ${counted(notes.length - MOST_REMARKS, "more field")}.`;
  return [...notes.slice(0, MOST_REMARKS), { healthStatus: "warn", code: "TypeUnsettled", message }];
}

/** Rows whose `__time` means something else than in the table's earlier ones would be hard to tell from them later. */
export function timeRemarks(timeField: string | undefined, { learned }: TableDefinition, { records }: Sample): Note[] {
  if (records === 0 || learned?.timeField === undefined || learned.timeField === timeField) return [];
  const instead = timeField === undefined ? "is the time of the load" : `comes from ${listed([timeField])}`;
  const message = `Earlier loads took __time from the field ${listed([learned.timeField])}, which these records lack. Here it ${instead}. To choose, map __time.`;
  return [{ healthStatus: "warn", code: "FieldMissing", message }];
}

/** Whether the spec or the table has already said what becomes of the field. */
function isSpokenFor({ stated, computed, columnType }: FieldFacts): boolean {
  return computed || columnType === "string" || (stated?.dataType !== undefined && columnType === undefined);
}

function remarkOnTimes(facts: FieldFacts, table: TableDefinition): string | undefined {
  const { name, sampled, stated, mapped } = facts;
  const isDeclaredTime = stated?.dataType === "timestamp";
  if (!sampled?.times || (isSpokenFor(facts) && !isDeclaredTime)) return undefined;
  const patterns = settlePatterns(sampled, table);
  if (!patterns) return explainUnsettled(name, sampled.times);
  if (!mapped && !isDeclaredTime) return undefined;
  return `has times that are not ISO 8601. Read it as a string, and map it with ${patternExpression(name, patterns)}.`;
}

function explainUnsettled(name: string, { templates, order, shortYear }: SampledTimes): string {
  const [dayFirst, monthFirst] = (["day first", "month first"] as const).map((each) =>
    patternExpression(
      name,
      templates.map((template) => inOrder(template, each)),
    ),
  );
  const isOpen = order === "either" || order === "both";
  const mapping = isOpen ? `${dayFirst} or ${monthFirst}` : order === "month first" ? monthFirst : dayFirst;
  const why = shortYear
    ? "dates whose years have two digits, which TIME_PARSE takes for 1950 to 2049"
    : order === "both"
      ? "some dates with the day first and some with the month first"
      : "dates that do not show whether the day or the month comes first";
  return `has ${why}. To read them as times, map it with ${mapping}, and set useSchemaDiscovery to keep the other fields.`;
}

function remarkOnEpoch(facts: FieldFacts, { type }: WantedField): string | undefined {
  const { name, sampled, columnType, computed } = facts;
  const epoch = sampled?.epoch;
  if (isUnit(epoch)) {
    if (!isInOtherUnit(facts)) return undefined;
    const mapping = epochToTime(quoteName(name), sampled!.type, epoch);
    return `holds ${epoch} since 1970, but its mapping would take them for milliseconds. Map it with ${mapping}.`;
  }
  const isMeantAsTime =
    columnType === "timestamp" || (columnType === undefined && type !== "string" && isTimeLike(name));
  if (!epoch || computed || !isMeantAsTime) return undefined;
  if (epoch === "mixed units")
    return "seems to hold times since 1970 in more than one unit, so it is not read as times.";
  const mapping = epochToTime(`(${quoteName(name)} - 25569) * 86400`, "double", "seconds");
  return `may hold dates as a spreadsheet's serial numbers, which are not read as times. If so, map it with ${mapping}.`;
}

function remarkOnNumbers(facts: FieldFacts, { type }: WantedField): string | undefined {
  const doubt = facts.sampled?.doubt;
  const matters = type === "string" ? !isSpokenFor(facts) : doubt?.kind === "separators";
  return doubt && matters ? DOUBTS[doubt.kind](`${counted(doubt.misses, "value")} in the sample`) : undefined;
}
