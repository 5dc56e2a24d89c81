import { EXAMPLE_ROWS } from "./aggregates.js";
import { signature, type Definition } from "./definition.js";
import { FAMILIES, REFUSED } from "./table.js";

const INTRODUCTION = `# Functions

<!-- Generated from src/sql/functions. To refresh it: npx vitest run test/sql/functions.test.ts --update -->

These work in mappings, filters, checks and queries; aggregates only in queries, SQL jobs and
[rollups](aggregate-tables.md#loading). [SQL](sql.md) describes the rest of the
language. Arguments in brackets are optional. Patterns, paths, periods, units, zones and digits are written out, not read
from a column. A null argument gives null unless the entry says otherwise.`;

const NOTES: Record<string, string> = {
  Time: "Times are in UTC unless a zone is given, as a name (`'Asia/Tokyo'`) or an offset (`'-08:00'`).",
  Patterns:
    "Regular expressions have no look-around, back-references or possessive repeats, and so run in linear time.",
  JSON: "A path is `$`, then any of `.key`, `['key']` and `[0]`. `[-1]` is the last element. Text is read as JSON.",
  Aggregates: `Each takes \`FILTER (WHERE ...)\`. \`maxBytes\` has no effect. The examples read:\n\n\`\`\`sql\n${EXAMPLE_ROWS}\n\`\`\``,
};

/** The text of docs/functions.md. */
export function functionReference(): string {
  const families = Object.entries(FAMILIES).flatMap(([family, definitions]) => [
    `## ${family}`,
    ...(NOTES[family] ? [NOTES[family]] : []),
    table(["Function", "Result", "Meaning", "Example"], definitions.map(entry)),
  ]);
  const refused = table(
    ["Functions", "Instead"],
    REFUSED.map(([names, advice]) => [names.map(code).join(", "), advice]),
  );
  return `${[INTRODUCTION, ...families, "## Not supported", refused].join("\n\n")}\n`;
}

function entry(definition: Definition): string[] {
  const { aliases, summary, example } = definition;
  const also = aliases ? ` Also ${aliases.map(code).join(", ")}.` : "";
  const result = "result" in definition ? definition.result : definition.type;
  return [code(signature(definition)), result, summary + also, example.map(code).join(" is ")];
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return ["<!-- prettier-ignore -->", ...[head, head.map(() => "---"), ...rows].map(line)].join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}
