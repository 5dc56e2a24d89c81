import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellWord } from "../../src/cli/command-line.js";
import { tableNameFor } from "../../src/contract/file-names.js";
import { plain, plainLines } from "../../src/cli/terminal.js";

const anyText = fc.string({
  unit: fc.oneof(fc.string({ unit: "binary-ascii", maxLength: 1 }), fc.constantFrom("\x9b", "\u202e", "é")),
});

test("no text reaches a terminal as a control character, and JSON keeps its value", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(plain(text)).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(plainLines(text).replace(/\r?\n|\t/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(JSON.parse(plain(JSON.stringify(text)))).toBe(text);
    }),
    { seed: 1 },
  );
});

test("a word in a printed command reaches the program unchanged", () => {
  const words = fc.sample(fc.string(), { seed: 1, numRuns: 300 });
  const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${words.map(shellWord).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\n").slice(0, -1)).toEqual(words);
});

test.each([
  ["data/orders.ndjson", "orders"],
  ["Sales Report (Q1).csv.gz", "sales_report_q1"],
  ["orders.2025-03.json", "orders_2025_03"],
  ["Übersicht.CSV", "übersicht"],
  ["events", "events"],
  ["---.csv", "data"],
])("%s loads into the table %s", (path, table) => {
  expect(tableNameFor(path)).toBe(table);
});
