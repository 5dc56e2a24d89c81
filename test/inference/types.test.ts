import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { loaderFor } from "./loading.js";

const service = await startService();
const { load, expectRepeatable } = loaderFor(service);

/** A CSV file with these values by column. */
function csv(columns: Record<string, (string | number)[]>, delimiter = ",") {
  const values = Object.values(columns);
  const write = (value: string | number) => (String(value).includes(delimiter) ? `"${value}"` : value);
  const rows = values[0]!.map((_, row) => values.map((column) => write(column[row]!)));
  return [Object.keys(columns), ...rows].map((cells) => `${cells.join(delimiter)}\n`).join("");
}
const column = (rows: any[], name: string) => rows.map((row) => row[name]);
const DAYS = ["2024-01-31T00:00:00.000Z", "2024-02-03T00:00:00.000Z"];

test("a type never changes a sampled value", async () => {
  const { rows, warnings } = await load(
    csv({
      zip: ["00123", 90210],
      huge: ["99999999999999999999", 1],
      fraction: [1, 2.5],
      exact: ["9007199254740993", 0.5],
      flag: ["TRUE", "false"],
      version: ["1.2.10", "2.11.3"],
    }),
  );
  expect(rows[0]).toEqual({
    zip: "00123",
    huge: "99999999999999999999",
    fraction: 1,
    exact: "9007199254740993",
    flag: true,
    version: "1.2.10",
  });
  expect(warnings).toMatch(/"huge" stays text.*decimal/);
});

test("a type needs 95% of the values, and the log says why a field of mostly numbers is text", async () => {
  const values = (misses: number) => Array.from({ length: 100 }, (_, index) => (index < misses ? "tbc" : index));
  const { rows, rejects, warnings } = await load(csv({ five: values(5), six: values(6) }));
  expect([rows.at(-1), rejects.length]).toEqual([{ five: 99, six: "99" }, 5]);
  expect(warnings).toMatch(/"six" stays text.*6 values/);
});

test("a field that first appears after 10,000 records is a string, and a double does not round a later integer", async () => {
  const content = `${'{"x":1.5}\n'.repeat(10_000)}{"x":2,"late":7}\n{"x":9007199254740993}\n`;
  const { rows, rejects } = await load({ "late.ndjson": content });
  expect(rows.at(-1)).toEqual({ x: 2, late: "7" });
  expect(rejects).toMatchObject([{ errors: [{ code: "OutOfRange" }] }]);
});

test("dates that leave no doubt load as times, by patterns that resolvedSpec shows", async () => {
  const spellings = {
    day_first: ["31/01/2024", "03/02/2024"],
    month_first: ["1/31/2024", "2/3/2024"],
    dots: ["31.01.2024 0:00", "03.02.2024"],
    year_first: ["2024/01/31", "2024-02-03"],
    named: ["31-Jan-2024", "3 February 2024"],
    long: ["Wednesday, January 31, 2024 12:00 AM", "Feb 2, 2024 7:00:00 PM -05:00"],
    zoned: ["2024-01-31 00:00:00.000 UTC", "2024-02-03 01:00:00 +0100"],
  };
  const loaded = await load(csv(spellings));
  for (const name of Object.keys(spellings)) expect([name, column(loaded.rows, name)]).toEqual([name, DAYS]);
  expect(loaded.times).toEqual(DAYS);
  expect(loaded.job.resolvedSpec.mappings[0].expression).toBe(`TIME_PARSE("day_first", 'd/M/yyyy')`);
  await expectRepeatable(loaded);
});

test("day and month are never guessed: the column stays text, and the log's mapping reads it", async () => {
  const columns = {
    either: ["03/02/2024", "04/02/2024"],
    both: ["13/02/2024", "02/13/2024"],
    short: ["31/01/24", "03/02/24"],
  };
  const { rows, warnings } = await load(csv(columns));
  for (const [name, values] of Object.entries(columns)) expect(column(rows, name)).toEqual(values);
  expect(warnings).toMatch(/"either" stays text.*day or the month[^]*"both" stays text[^]*"short" stays text/);
  const [expression] = /TIME_PARSE\("either".*?\)/.exec(warnings)!;
  expect((await load(csv(columns), { mappings: [{ columnName: "__time", expression }] })).times[0]).toBe(DAYS[1]);
});

test("a table remembers its time field and the order of its dates, until its files disagree", async () => {
  const { table } = await load(csv({ day: ["31/01/2024"], sent: ["2020-01-01"] }));
  const again = (day: string) => load(csv({ sent: ["2020-01-01"], DAY: [day] }), { table });
  expect((await again("03/02/2024")).times).toEqual([DAYS[1]]);
  expect((await again("2024-02-03")).times).toEqual([DAYS[1]]);
  expect((await again("03-02-2024")).rejects).toHaveLength(1);
  expect((await again("01/31/2024")).times).toEqual([DAYS[0]]);
  const unsettled = await again("03/02/2024");
  expect(unsettled.rejects).toHaveLength(1);
  expect(unsettled.warnings).toContain("whether the day or the month comes first");
  expect((await load("other\nx\n", { table })).warnings).toContain('Earlier loads took __time from the field "day"');
});

test.each([1706659200, 1706659200000, 1706659200000000, 1706659200000000000n, 1706659200.0001, '"1706659200"'])(
  "the epoch time %s in a time-like field is read in its own unit",
  async (value) => {
    const loaded = await load({ "epoch.ndjson": `{"user_id":1706659999,"createdAt":${value}}\n` });
    expect(loaded.times).toEqual([DAYS[0]]);
    await expectRepeatable(loaded);
  },
);

test("an epoch in another unit than the sample's is a reject, never a time in 1970", async () => {
  const { times, rejects } = await load(csv({ ts: [...Array(5).fill(1706659200000), 1706659200] }));
  expect(times).toEqual(Array(5).fill(DAYS[0]));
  expect(rejects).toMatchObject([{ errors: [{ value: "1706659200" }] }]);
});

test("numbers reach a timestamp column only in the unit that they have", async () => {
  const { table } = await load(csv({ at: ["2024-02-03"] }));
  expect((await load(csv({ at: [1706659200] }), { table })).rows).toEqual([{ at: DAYS[0] }]);
  const serial = await load(csv({ at: [45322] }), { table });
  expect(serial.rejects).toHaveLength(1);
  const named = await load(csv({ at: [1706659200] }), { mappings: [{ columnName: "__time", expression: '"at"' }] });
  expect(named.rejects).toHaveLength(1);
  for (const { job, warnings } of [serial, named]) {
    const [, expression] = /ap it with (.*)\.$/m.exec(warnings)!;
    const { source } = job.spec;
    const mended = await load({}, { source, mappings: [{ columnName: "__time", expression }] });
    expect(mended.times).toEqual([DAYS[0]]);
  }
});

test.each([
  [",", ["1,234", "12,000"]],
  [";", ["1.234", "12.000"]],
  [";", ["1,234", "12,000"]],
  [",", ["1,5", "2,25"]],
])("between %j, %j stays text until the decimal separator is stated", async (delimiter, values) => {
  const content = csv({ id: [1, 2], n: values }, delimiter);
  const loaded = await load(content);
  expect(column(loaded.rows, "n")).toEqual(values);
  expect(loaded.warnings).toMatch(/"n" stays text.*decimalSeparator/);
  await expectRepeatable(loaded);
  const { rows } = await load(content, { source: { formatSettings: { decimalSeparator: "," } } });
  expect(column(rows, "n")).toEqual(values.map((value) => Number(value.replace(".", "").replace(",", "."))));
});

test("thousands are read where other numbers show the mark, and only in groups of three", async () => {
  const { rows, rejects } = await load(
    csv({
      price: [1.5, 1.5, 1.5, 1.5, 1.5],
      visits: ["1,234", 7, "12,000,000", 8, "12,34"],
      codes: ["101,205", "301,404", 200, 201, 202],
    }),
  );
  expect(column(rows, "visits")).toEqual([1234, 7, 12_000_000, 8]);
  expect(rows[0].codes).toBe("101,205");
  expect(rejects).toMatchObject([{ errors: [{ value: "12,34" }] }]);
});

test("a field that is text for its quotes, or for a point among decimal commas, is named in the log", async () => {
  const { rows, job } = await load({ "a.ndjson": '{"quoted":"12"}\n', "b.csv": "a;b\n1,5;1.2E+03\n2,5;\n" });
  expect(rows.slice(0, 2)).toMatchObject([{ quoted: "12" }, { a: 1.5, b: "1.2E+03" }]);
  const messages = (await service.logs(job.id)).map(({ message }) => message).join();
  expect(messages).toMatch(/"quoted" stays text.*in quotes.*"b" stays text.*decimalSeparator/);
});

test("null markers are values until the job names them, which the log suggests", async () => {
  const content = csv({
    n: [1, "NA", "NULL", 4],
    day: ["31/01/2024", "NA", "-", "03/02/2024"],
    country: ["NO", "NA", "NULL", '"NULL"'],
  });
  const unstated = await load(content);
  expect(column(unstated.rows, "n")).toEqual(["1", "NA", "NULL", "4"]);
  const nullValues = JSON.parse(/nullValues to (\[.*?\])/.exec(unstated.warnings)![1]!);
  const everywhere = await load(content, { source: { formatSettings: { nullValues } } });
  expect(column(everywhere.rows, "n")).toEqual([1, null, null, 4]);
  expect(column(everywhere.rows, "day")).toEqual([DAYS[0], null, null, DAYS[1]]);
  expect(column(everywhere.rows, "country")).toEqual(["NO", null, null, "NULL"]);
  await expectRepeatable(everywhere);
});

test("a second load follows the table's types, however its file was saved", async () => {
  const { table } = await load("day,code,price,qty,note\n2024-02-03,A1,1.5,1,x\n");
  const content =
    "Stock\nQty;Price;Code;Day\n1.200;3;77;31.01.2024\nN/A;2,50;78;31.01.2024\n-;N/A;79;31.01.2024\n2,5;1;80;31.01.2024\n";
  const second = await load(content, { table, source: { formatSettings: { nullValues: ["N/A", "-"] } } });
  const rest = { day: DAYS[0], note: null };
  expect(second.rows).toEqual([
    { code: "77", price: 3, qty: 1200, ...rest },
    { code: "78", price: 2.5, qty: null, ...rest },
    { code: "79", price: null, qty: null, ...rest },
  ]);
  expect(second.rejects).toMatchObject([{ errors: [{ columnName: "qty", code: "InvalidValue" }] }]);
  await expectRepeatable(second);
});
