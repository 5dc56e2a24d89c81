import { describe, expect, test } from "vitest";
import { startService } from "../support/service.js";
import { loaderFor } from "./loading.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "2000" } });
const { load, expectRepeatable } = loaderFor(service);

const CELLS = [
  ["order_id", "day", "item", "price"],
  ["1", "2025-01-31", "bolt", "1234.5"],
  ["2", "2025-02-01", "nut, brass", "0.25"],
  ["3", "2025-02-14", "pin", "12"],
];
const ROWS = [
  { order_id: 1, day: "2025-01-31T00:00:00.000Z", item: "bolt", price: 1234.5 },
  { order_id: 2, day: "2025-02-01T00:00:00.000Z", item: "nut, brass", price: 0.25 },
  { order_id: 3, day: "2025-02-14T00:00:00.000Z", item: "pin", price: 12 },
];
const saved = (delimiter = ",", lineEnd = "\n", cells = CELLS) =>
  cells
    .map((row) => row.map((cell) => (cell.includes(delimiter.trim() || "\t") ? `"${cell}"` : cell)).join(delimiter))
    .join(lineEnd) + lineEnd;
const CLEAN = saved();

describe("the same table as the clean file", () => {
  test.each([
    ["semicolons and decimal commas", saved(";").replaceAll(".", ","), { delimiter: ";", decimalSeparator: "," }],
    ["thousands points", saved(";").replaceAll(".", ",").replace("1234", "1.234"), { thousandsSeparator: "." }],
    ["thousands commas", CLEAN.replace("1234.5", '"1,234.5"'), { thousandsSeparator: "," }],
    ["tabs", saved("\t"), { delimiter: "\t" }],
    ["a sep= line", `sep=|\r\n${saved("|", "\r\n")}`, { delimiter: "|", skipHeaderRows: 1 }],
    ["a title and a blank line", `Orders of 2025\n\n${CLEAN}`, { skipHeaderRows: 1 }],
    ["empty rows", `\n${CLEAN.replace("\n2", "\n,,,\n\n   \n2")},,,\n`, { delimiter: "," }],
    ["a delimiter ending each line", saved(",", ",\n"), { trailingDelimiters: 1 }],
    ["spaces around cells and before quotes", saved(" , "), { trim: true }],
    ["spaces in the header", CLEAN.replace("order_id,day,", " order_id ,day ,"), { hasHeader: true }],
    ["CR line ends", saved(",", "\r"), { delimiter: "," }],
  ])("from %s, with the guess in resolvedSpec", async (_, content, settings) => {
    const loaded = await load(content);
    expect(loaded).toMatchObject({ rows: ROWS, rejects: [], settings, times: ROWS.map(({ day }) => day) });
    await expectRepeatable(loaded);
  });

  test("from a header in another letter case or in words, where the table or the spec has the names", async () => {
    const content = CLEAN.replace("order_id,day,item,price", "Order ID,DAY,Item,PRICE");
    expect((await load(content, { table: (await load(CLEAN)).table })).rows).toEqual(ROWS);
    const inputSchema = CELLS[0]!.map((name) => ({ name }));
    expect((await load(content, { source: { inputSchema } })).rows).toEqual(ROWS);
  });

  test.each([
    ["an array", JSON.stringify(ROWS).replaceAll("},", "},\n")],
    ["a pretty-printed array", JSON.stringify(ROWS, null, 2)],
    ["pretty-printed objects", ROWS.map((row) => JSON.stringify(row, null, 2)).join("\n")],
  ])("from JSON as %s, whatever the file's name", async (_, content) => {
    const { rows } = await load({ "orders.json": content, "orders.txt": content });
    expect(rows).toEqual([...ROWS, ...ROWS]);
  });
});

test("files of one job are matched by header, each read as it was saved", async () => {
  const reversed = CELLS.map((row) => row.toReversed());
  const loaded = await load({
    "a.csv": CLEAN,
    "b.csv": saved(",", "\n", reversed),
    "c.csv": `Export\n${saved(";").replaceAll(".", ",").replace("item", "ITEM")}`,
    "d.csv": "order_id,day\n4,2025-03-01\n",
  });
  const last = { order_id: 4, day: "2025-03-01T00:00:00.000Z", item: null, price: null };
  expect(loaded.rows).toEqual([...ROWS, ...ROWS, ...ROWS, last]);
  expect(loaded.settings).toEqual({ format: "csv", hasHeader: true });
  expect(loaded.warnings).toMatch(/c\.csv": Line 1 was skipped as a title/);
  await expectRepeatable(loaded);
});

test("a file named *.tsv is read by its content, and by tabs where that says nothing", async () => {
  expect((await load({ "orders.tsv": CLEAN })).rows).toEqual(ROWS);
  expect((await load({ "names.tsv": "name\nLee,Ann\n" })).rows).toEqual([{ name: "Lee,Ann" }]);
});

test("every split of a file follows the guesses that its head gives", async () => {
  const ids = Array.from({ length: 500 }, (_, index) => index);
  // Only the first record shows what the point is.
  const records = ids.map((id) => `${id}; ${id === 0 ? "1.000,0" : `1.${String(id).padStart(3, "0")}`};\n`);
  const { rows, rejects, warnings } = await load(`Report\n\nid; n;\n${records.join("")}`);
  expect(rows.sort((a, b) => a.id - b.id)).toEqual(ids.map((id) => ({ id, n: 1000 + id })));
  expect([rejects, warnings.match(/title above/g)]).toEqual([[], ["title above"]]);
});

test("a title is said in the log, with no sample too, and positions still count its lines", async () => {
  const inputSchema = [{ name: "order_id", dataType: "long" }];
  const mappings = [{ columnName: "__time", expression: 'MILLIS_TO_TIMESTAMP("order_id")' }];
  const content = `Orders,,,\nMade by,Ann,,\n,,,\n${CLEAN}x,2025-03-01,cog,1\n`;
  const { times, rejects, warnings, settings } = await load(content, { source: { inputSchema }, mappings });
  expect(times).toHaveLength(3);
  expect(rejects).toMatchObject([{ recordNumber: 4, lineNumber: 8 }]);
  expect(warnings).toContain("Lines 1 to 2 were skipped as a title");
  expect(settings.skipHeaderRows).toBe(2);
});

test.each([
  ["over-wide", "2,20,30", "WrongFieldCount"],
  ["mistyped", "two,20", "InvalidValue"],
  ["marked null, alone", "n/a,20", "InvalidValue"],
])("one %s row among the first ten is a reject, and does not mislead inference", async (_, raw, code) => {
  const { rows, rejects } = await load(`a,b\n${raw}\n${"1,10\n".repeat(8)}`);
  expect(rows).toEqual(Array(8).fill({ a: 1, b: 10 }));
  expect(rejects).toMatchObject([{ raw, errors: [{ code }] }]);
});

test("a file with no header loses no record", async () => {
  const loaded = await load("1,bolt\n2,nut\n");
  expect(loaded.rows).toEqual([
    { column_1: 1, column_2: "bolt" },
    { column_1: 2, column_2: "nut" },
  ]);
  expect(loaded.warnings).toContain("formatSettings.columns");
  await expectRepeatable(loaded);
});

test.each(["Staff,\nname,city\nAnn,Oslo\n", "Ann,Oslo\nBo,Oslo\n", "Ann,\nBo,5\n", "x,1,2\n7,8,9\n"])(
  "the log says so where the line that was taken for the header might be none",
  async (content) => expect((await load(content)).warnings).toContain("set formatSettings.hasHeader to false"),
);

test("blank and repeated names become distinct", async () => {
  const { rows } = await load(",a,A,a\n1,2,3,4\n");
  expect(rows).toEqual([{ column_1: 1, a: 2, A_2: 3, a_3: 4 }]);
});

test("stated settings win over every guess", async () => {
  const formatSettings = { delimiter: ",", skipHeaderRows: 0, hasHeader: true, trim: false, trailingDelimiters: 0 };
  const { rows } = await load("1;2, 3,\n4;5, x,\n6;7, y,\n", { source: { formatSettings } });
  expect(rows).toEqual([
    { "1;2": "4;5", 3: " x", column_3: null },
    { "1;2": "6;7", 3: " y", column_3: null },
  ]);
});

test("a declared field that the header lacks is a file error that names the nearest header", async () => {
  const { job } = await load(CLEAN, { source: { inputSchema: [{ name: "prize", dataType: "double" }] } });
  expect(job).toMatchObject({ executionStatus: "failed", health: { code: "file_error" } });
  expect(job.statusMessage).toContain('The header has no field "prize". Did you mean "price"?');
});

test.each([[{}], [{ inputSchema: [{ name: "ts", dataType: "string" }] }]])(
  "one object around the records fails with InsertTimeNull, and its array is named",
  async (source) => {
    const content = '{"errors":[{}],"data":[{"ts":"2025-01-01"},{"ts":"2025-01-02"}]}';
    const mappings = [{ columnName: "__time", expression: 'TIME_PARSE("ts")' }];
    const { job } = await load({ "reply.json": content }, { source, mappings });
    expect(job.executionStatus).toBe("failed");
    expect(job.statusMessage).toMatch(/The file is one object.*"data"/);
    expect((await service.logs(job.id)).map(({ code }) => code)).toContain("InsertTimeNull");
  },
);

test("a workbook is refused by name", async () => {
  const { job } = await load({ "orders.xlsx": "PK\x03\x04\x14\0\0\0xl/workbook.xml" });
  expect(job).toMatchObject({ executionStatus: "failed", health: { code: "file_error" } });
  expect(job.statusMessage).toContain("an Excel workbook");
});

test("a reject is replayed as its file was read", async () => {
  const content = `Prices\n\nid; price;\n${"1; 1.000,5;\n".repeat(5)}x; 2.000,25;\n2; N/A;\n3; N/A;\n`;
  const { job, table } = await load(content, { source: { formatSettings: { nullValues: ["N/A"] } } });
  const mappings = [{ columnName: "id", expression: "9" }];
  await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, { mappings })).id);
  expect(await service.query(`SELECT price FROM ${table} WHERE id = 9`)).toEqual([{ price: 2000.25 }]);
});
