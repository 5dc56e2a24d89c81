import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AVRO_CODECS, avroOf, avroRecord, clickHouseFile, parquetOf, zipOf } from "../support/files.js";
import { startService } from "../support/service.js";
import { codesOf, loaderOn, schemaOf } from "./loading.js";

const service = await startService();
const { load, replay } = loaderOn(service);
const [TOLERATE, SKIP] = ["tolerate", "skip"].map((onFileError) => ({ errorHandling: { onFileError } }));
const REFUSE_ALL = { checks: [{ name: "none", expression: '"id" = 0' }] };
const asText = async (table: string, column: string) =>
  (await service.query(`SELECT CAST("${column}" AS VARCHAR) AS v FROM ${table} ORDER BY id`)).map(({ v }) => v);
const logical = (type: string, logicalType: string, more = {}) => ({ type, logicalType, ...more });

/** Record 1 is rejected and replayed, and must give the row that its twin, record 0, gave directly. */
async function twins(extension: string, content: Buffer, types?: Record<string, string>) {
  const source = types && { inputSchema: schemaOf({ id: "long", ...types }) };
  const first = await load(extension, content, { ...REFUSE_ALL, source });
  expect(codesOf(first.rejects), first.job.statusMessage).toEqual(["CheckFailed"]);
  const { rows } = await replay(first, { checks: [] });
  expect(rows).toEqual([0, 1].map((id) => ({ ...first.rows[0], id })));
  return first;
}

describe.concurrent("zip", () => {
  test("each file has its own format, header and status, and its name is only a label", async () => {
    const { rows, files, table } = await load(
      "zip",
      zipOf({
        "../../a.csv": "id,v\n0,a\n",
        "in/": "",
        "/in/b.tsv": "v\tid\nb\t1\n",
        "c.json": '{"id":2,"v":"c"}',
        "README.md": "About",
        "__MACOSX/._a.csv": "\0",
      }),
    );
    expect(rows).toEqual([..."abc"].map((v, id) => ({ id, v })));
    expect(files.map(({ name, status }) => `${name.replace(table, "")} ${status}`)).toEqual([
      ".zip/../../a.csv loaded",
      ".zip//in/b.tsv loaded",
      ".zip/c.json loaded",
      ".zip/README.md skipped",
    ]);
  });

  const changed = zipOf({ "a.csv": "id\n1\n" }, { stored: true });
  changed.write("2", changed.indexOf("1\n"));
  test.each([
    [/checksum is wrong/, changed],
    [/encrypted/, zipOf({ "a.csv": "id\n1\n" }, { flags: 1 })],
    [/workbook/, zipOf({ "[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>" })],
    [/not compressed with zip/, Buffer.from("id\n1\n")],
  ])("an archive is refused as %s", async (message, content) => {
    expect((await load("zip", content)).job.health).toMatchObject({
      code: "file_error",
      message: expect.stringMatching(message),
    });
  });
});

describe.concurrent("Parquet", () => {
  const twice = (values: string, options?: string) => parquetOf(`SELECT range AS id, ${values} FROM range(2)`, options);

  test("every type is exact, directly and in a replay", async () => {
    const content = await twice(`18446744073709551615::UBIGINT AS u, 4294967295::UINTEGER AS u32,
      -9223372036854775807 AS l, ${"9".repeat(36)}.99::DECIMAL(38,2) AS d, 0.1::FLOAT AS f, 'nan'::DOUBLE AS nan,
      TIMESTAMP_NS '1969-12-31 23:59:59.123456789' AS ns, TIMESTAMP_MS '9999-12-31 01:02:03.004' AS ms,
      DATE '0001-01-01' AS day, TIME '01:02:03.000004' AS clock, 'a"' || chr(0) AS s, '\\xFF\\x00'::BLOB AS b,
      UUID '00112233-4455-6677-8899-aabbccddeeff' AS uuid, '{"a": 1.10}'::JSON AS j, [1, NULL] AS longs,
      ['inf'::DOUBLE, 1.5] AS doubles, {'__proto__': [{'x': 1.10}], 't': DATE '2020-01-02'} AS nested,
      MAP {1: 'one'} AS m, {'v': 1}::VARIANT AS variant, true AS record, 5 AS file_row_number`);
    const { rejects, rows, types, table } = await twins("parquet", content);
    expect(rejects[0].raw).toBe(
      `{"id":1,"u":18446744073709551615,"u32":4294967295,"l":-9223372036854775807,"d":${"9".repeat(36)}.99,"f":0.1,` +
        '"nan":"NaN","ns":"1969-12-31T23:59:59.123456789Z","ms":"9999-12-31T01:02:03.004Z",' +
        '"day":"0001-01-01T00:00:00.000Z","clock":"01:02:03.000004","s":"a\\"\\u0000","b":"/wA=",' +
        '"uuid":"00112233-4455-6677-8899-aabbccddeeff","j":{"a": 1.10},"longs":[1,null],"doubles":["Infinity",1.5],' +
        '"nested":{"__proto__":[{"x":1.10}],"t":"2020-01-02T00:00:00.000Z"},"m":{"1":"one"},"variant":{"v":1},' +
        '"record":true,"file_row_number":5}',
    );
    expect(types).toMatchObject({ u: "decimal", f: "float", day: "timestamp", longs: "longArray", m: "json" });
    expect(rows[0]).toMatchObject({ u: 18446744073709551615n, ns: "1969-12-31T23:59:59.123456Z", nan: "NaN" });
    expect((await asText(table, "d"))[0]).toBe(`${"9".repeat(36)}.99`);
  });

  test("a declared type converts from the stored one, directly and in a replay", async () => {
    const content = await twice(`TIMESTAMP '2020-01-01' AS t, 1577836800000 AS millis, 0.1::FLOAT AS f,
      '{"a":1}' AS j, 1.0::DOUBLE AS yes, TIMESTAMP_NS '2020-01-01 00:00:00.000000001' AS ns`);
    const types = { t: "long", millis: "timestamp", f: "double", j: "json", yes: "boolean", ns: "string" };
    expect((await twins("parquet", content, types)).rows[0]).toMatchObject({
      t: 1577836800000,
      millis: "2020-01-01T00:00:00.000Z",
      f: Math.fround(0.1),
      j: { a: 1 },
      yes: true,
      ns: "2020-01-01T00:00:00.000000001Z",
    });
  });

  test("what its type cannot hold is out of range, in a replay too, and never wrapped", async () => {
    const content = await parquetOf(`FROM (VALUES (0, 1::UBIGINT, DATE '9999-12-31'),
      (1, 9223372036854775808, DATE '2000-01-01'), (2, 1, DATE '5000000-01-01')) AS t(id, u, day)`);
    const source = { inputSchema: schemaOf({ id: "long", u: "long", day: "timestamp" }) };
    const first = await load("parquet", content, { source });
    expect(first.rejects.map(({ errors }) => errors[0].value)).toEqual([
      "9223372036854775808",
      "+5000000-01-01T00:00:00.000Z",
    ]);
    for (const { rejects } of [first, await replay(first, {})])
      expect(codesOf(rejects)).toEqual(["OutOfRange", "OutOfRange"]);
  });

  test("an INT96 of 9999-12-31 is exact, and one far beyond is out of range", async () => {
    const times = ["9999-12-31 23:59:59.999999", "1500-01-01 00:00:01", "200000-01-01"];
    const content = await parquetOf(
      `FROM (VALUES ${times.map((time, id) => `(${id}, TIMESTAMP '${time}')`)}) AS t(id, t)`,
      "WRITE_TIMESTAMP_AS_INT96 true",
    );
    const { rows, rejects } = await load("parquet", content);
    expect(rows.map(({ t }) => t)).toEqual(["9999-12-31T23:59:59.999999Z", "1500-01-01T00:00:01.000Z"]);
    expect(rejects).toMatchObject([{ errors: [{ code: "OutOfRange", value: "+200000-01-01T00:00:00.000Z" }] }]);
  });

  test("a decimal of more than 38 digits loads as its exact text", async () => {
    const digits = [`-${"1234567890".repeat(6)}.12345`, "0.00001"];
    const select = `SELECT indexOf(['${digits.join("','")}'] AS texts, arrayJoin(texts) AS s) AS id, toDecimal256(s, 5) AS d`;
    expect(await asText((await load("parquet", await clickHouseFile(select, "Parquet"))).table, "d")).toEqual(digits);
  });

  test.each([1, 0])("text that is not UTF-8 costs only its record (marked as text: %i)", async (marked) => {
    const select = "SELECT number AS id, if(id = 1, unhex('636166E922'), 'café') AS s, [s] AS l FROM numbers(3)";
    const content = await clickHouseFile(select, "Parquet", `output_format_parquet_string_as_string = ${marked}`);
    const first = await load("parquet", content, { source: { formatSettings: { binaryAsString: !marked } } });
    expect(first.rows).toEqual([0, 2].map((id) => ({ id, s: "café", l: ["café"] })));
    expect(first.rejects[0].raw).toContain('"s":"caf\\udcE9\\u0022"');
    for (const { rejects } of [first, await replay(first, {})]) expect(codesOf(rejects)[0]).toMatch(/^InvalidEncoding/);
  });

  test("a damaged row group is a file error, and those before it can be kept", async () => {
    const content = await parquetOf(
      "SELECT range AS id, md5(id::VARCHAR) AS s FROM range(6144)",
      "ROW_GROUP_SIZE 2048",
    );
    const last = content.lastIndexOf(Buffer.from("150015", "hex"), Math.floor(content.length * 0.9));
    content.fill(0xff, last, last + 200);
    const [failed, kept, skipped] = await Promise.all(
      [{}, TOLERATE, SKIP].map((spec) => load("parquet", content, spec)),
    );
    expect(failed!.job.health).toMatchObject({ code: "file_error", message: expect.stringMatching(/damaged/) });
    expect([failed!.rows.length, kept!.rows.length, skipped!.rows.length]).toEqual([0, 4096, 0]);
  });

  test("a row group larger than a batch keeps its positions", async () => {
    const content = await parquetOf("SELECT range AS id FROM range(700000)", "ROW_GROUP_SIZE 700000");
    const checks = [{ name: "one", expression: '"id" <> 690000' }];
    const job = await service.load("one_group", "large.parquet", content, { checks });
    expect(await service.rejects(job.id)).toMatchObject([{ recordNumber: 690_001, raw: '{"id":690000}' }]);
    expect(await service.query("SELECT SUM(id) AS s FROM one_group")).toEqual([
      { s: (699_999 * 700_000) / 2 - 690_000 },
    ]);
  });

  test("files whose schemas differ are matched by name, in types that hold them all", async () => {
    const a = await parquetOf("SELECT 0 AS id, 1 AS v, 1700000000 AS created_at");
    const b = await parquetOf("SELECT 1700000001 AS created_at, 2.5::DOUBLE AS v, 1 AS id, 'x' AS more");
    const { rows, table } = await load("zip", zipOf({ "a.parquet": a, "b.parquet": b }));
    expect(rows).toMatchObject([
      { v: 1, more: null },
      { v: 2.5, more: "x" },
    ]);
    expect(await service.query(`SELECT MIN(__time) AS t FROM ${table}`)).toEqual([{ t: "2023-11-14T22:13:20.000Z" }]);
  });
});

describe.concurrent("Avro", () => {
  test.each(Object.keys(AVRO_CODECS))("the codec %s is read", async (codec) => {
    const records = Array.from({ length: 250 }, (_, id) => ({ id }));
    expect((await load("avro", await avroOf(avroRecord({ id: "int" }), records, { codec }))).rows).toEqual(records);
  });

  test("every type is exact, directly and in a replay", async () => {
    const fields: Record<string, [unknown, unknown]> = {
      l: ["long", 9007199254740993n],
      f: ["float", 0.1],
      nan: ["double", NaN],
      d: [logical("bytes", "decimal", { precision: 38, scale: 2 }), Buffer.from("ff00000000000000000001", "hex")],
      day: [logical("int", "date"), -1],
      ns: [logical("long", "timestamp-nanos"), -876543211n],
      us: [["null", logical("long", "timestamp-micros")], 253402300799999999n],
      clock: [logical("int", "time-millis"), 3723004],
      b: ["bytes", Buffer.of(255, 0)],
      e: [{ type: "enum", name: "E", symbols: ["x", "y"] }, "y"],
      doubles: [{ type: "array", items: "double" }, [-Infinity, 1]],
      m: [{ type: "map", values: avroRecord({ s: "string" }, "Inner") }, { k: { s: 'é"\n' } }],
    };
    const part = (side: number) => Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, each[side]]));
    const content = await avroOf(
      avroRecord({ id: "int", ...part(0) }),
      [0, 1].map((id) => ({ id, ...part(1) })),
    );
    const { rejects, rows, types } = await twins("avro", content);
    expect(rejects[0].raw).toBe(
      '{"id":1,"l":9007199254740993,"f":0.1,"nan":"NaN","d":-12089258196146291747061.75,' +
        '"day":"1969-12-31T00:00:00.000Z","ns":"1969-12-31T23:59:59.123456789Z","us":"9999-12-31T23:59:59.999999Z",' +
        '"clock":"01:02:03.004","b":"/wA=","e":"y","doubles":["-Infinity",1.0],"m":{"k":{"s":"é\\"\\n"}}}',
    );
    expect(rejects[0].stageRecord.l).toBe(9007199254740993n);
    expect(rows[0]).toMatchObject({ l: 9007199254740993n, nan: "NaN", doubles: ["-Infinity", 1] });
    expect(types).toMatchObject({ d: "decimal", us: "timestamp", doubles: "doubleArray", m: "json" });
    expect((await twins("avro", content, { day: "long" })).rows[0]).toMatchObject({ day: -86_400_000 });
  });

  test("bad text, a distant time and an oversized record each cost one record", async () => {
    const schema = avroRecord({ id: "int", s: "bytes", t: logical("long", "timestamp-millis") });
    const records = [Buffer.of(0xe9), "a", "b".repeat(17 << 20), "c"].map((s, id) => ({
      id,
      s: Buffer.from(s),
      t: id === 1 ? 2n ** 63n - 1n : 0n,
    }));
    const source = { formatSettings: { binaryAsString: true } };
    const { rows, rejects } = await load("avro", await avroOf(schema, records, { codec: "deflate" }), { source });
    expect(codesOf(rejects)).toEqual(["InvalidEncoding", "OutOfRange", "RecordTooLarge"]);
    expect(rows).toMatchObject([{ id: 3, s: "c" }]);
  });

  test("a schema in the job chooses, renames and adds fields, and a broken one is a 400", async () => {
    const content = await avroOf(avroRecord({ id: "int", old: "string", secret: "int" }), [
      { id: 1, old: "a", secret: 2 },
    ]);
    const fields = [
      { name: "id", type: "long" },
      { name: "renamed", type: "string", aliases: ["old"] },
      { name: "added", type: { type: "array", items: "int" }, default: [7] },
    ];
    const withSchema = (schema: object) => ({ source: { formatSettings: { format: "avro_ocf", schema } } });
    const { rows } = await load("avro", content, withSchema({ type: "record", name: "Row", fields }));
    expect(rows).toEqual([{ id: 1, renamed: "a", added: [7] }]);
    const lacking = await load("avro", content, withSchema(avroRecord({ other: "int" })));
    expect(lacking.job.health.message).toMatch(/"other" is not in the data, and has no default/);
    await expect(load("avro", content, withSchema({ type: "strng" }))).rejects.toThrow(/400.*unknown type/);
  });
});

describe.concurrent("ORC", () => {
  test.each(["none", "zlib", "snappy", "lz4", "zstd"])("values are exact with the codec %s", async (codec) => {
    const select = `SELECT toInt32(number) AS id, toInt64(9007199254740993) AS l, toDecimal128('${"9".repeat(36)}.99', 2) AS d,
      toDateTime64('2020-01-02 03:04:05.123456789', 9, 'UTC') AS t, toDate32('2299-12-31') AS day, 'é' AS \`it's\`,
      [1, NULL]::Array(Nullable(Int32)) AS longs, map('k', (1, 'x')::Tuple(a Int32, b String)) AS m FROM numbers(2)`;
    const content = await clickHouseFile(select, "ORC", `output_format_orc_compression_method = '${codec}'`);
    expect((await twins("orc", content)).rejects[0].raw).toBe(
      `{"id":1,"l":9007199254740993,"d":${"9".repeat(36)}.99,"t":"2020-01-02T03:04:05.123456789Z",` +
        `"day":"2299-12-31T00:00:00.000Z","it's":"é","longs":[1,null],"m":{"k":{"a":1,"b":"x"}}}`,
    );
  });

  test("a null list, map or struct is not an empty one, and times reach from 0001 to 9999", async () => {
    // Written by pyarrow from the rows below, since ClickHouse can write none of these.
    const written =
      "H4sIAAAAAAACA41SMWsUQRSeNzM7+3ZuTZYlp+OgcJyIV4VVC2EbFwMqgiQEUew0pJEzaU7BcpMuhY1YWBhYbAR/xaE/Qa1FkZQWamO1zs5O" +
      "TmcTg1Ps994337zZ+d5bXl2SIuXIVohMJSUkjZGlAknClTBcXwakWYamK7DWbICCmRSMlCZU0X9L+5I15BzCECWMUxhb9WEVeq2UN+f/LvdH" +
      "A/KsDEm7Uo30xoKqP+29+lKdGpTvnr3/tTvJdp5nRqb2T88jzSP88fVOMt3eMwWuUlrUVQHlFVLW9wooClKOm3haW6p6Ao9vv/x8/PSLjaje" +
      "hEtv35gq9XQT7m4V/e8TKVAkRKFFUAsWqTphkbmcuzxwKBwfqmMW0fGROmdRKm0QTD0uG9vMS2X7YmZ5ZrFpSctzm1NTv90PjM0NCqcLrY6Y" +
      "e6jl0fGRyyMVGwwMouWl46VCYz5JbAv+43uoUrNrN2/JXZDtUPnj5I+G331/rzsvvrYdEX8yjhqH7hQgSz5wbf4t+Qbq8uA1HbHhGYxTAZSH" +
      "kdT0wbqGhxo2NEw0PNKwPiAjkpEhIndRD2UK7AAdYy+lgZjx4Sza186ZewA13D9wFjGaRfNtlLHc+ph7PuaeV7nnTWev42NHa330OMiP8DHv" +
      "+lhUT8V1WAsuLF5cPI8fTftVWfIhJfGogkxs/2RseXXp5G8HaEsUZgQAAA==";
    expect((await load("orc.gz", Buffer.from(written, "base64"))).rows).toEqual([
      { id: 0, l: [1], m: null, s: { a: 1 }, t: "9999-12-31T01:02:03.456789Z", d: "9999-12-31T00:00:00.000Z" },
      { id: 1, l: null, m: {}, s: { a: null }, t: null, d: "0001-01-01T00:00:00.000Z" },
      { id: 2, l: [], m: { k: 1 }, s: null, t: "0001-01-01T00:00:00.000Z", d: null },
    ]);
  });

  test("a list or map that is null inside another value is not an empty one", async () => {
    // Written by pyarrow from the rows below, in two stripes.
    const written =
      "H4sIAAAAAAACA8WVzW7TQBCAZ3dtZ7txEmcN6uJTFQmpJ1RxtDhErVS4QKOKB2hTOFRqJaTyAIE7Ei/DnQeAO2/AAYkT9zC7O7G9jgP9QaKV" +
      "Mp7ZmdlZe76do+MDlehI8hkorTiATiXXiYSMG2u7r2Kwf2hmMzZPpMiEEU0zd2bnH3hjEu6SsM1JhDUOpZhIxU41OzNJuOUqNzOsqs4mjrLI" +
      "ROja9xkim1aNV3FSAsZxA2roYlDXqHWdBjJAt5FPg34T71fFzeB6eVxBdTkiPPSmYyRZYk+8z3aWi334vDyhp4VTgZ3Oz5YnUzY9hOlysYTl" +
      "Ygr4Y7U3ZD9RNgsY6SQz95zkZttJQTIiGZNMSPZISorbMgMnlcmd7JvMyZT8Bmbs5JDsI5IZrY8pXpOeu7wM6xJq1SK+K7wuSBekR05nKL0e" +
      "03rsdI51+/WE1nu03nM6w3N4+5azA57Dryv8hHa97yTgebw9pbwDWveS4/m8PiL/jPwzyj+m/JrsmvbPjcCPjz1lgbrhL9zNvxBPn790JLMG" +
      "yU1Wgp6FOdG53srMtWmLZInvVnYl2QBQwGI3Qw12N+Ztx3Qgfjd2662qcq5XvkPSkTq1P4f+Cen0wrN6SzjHBGdOcGYtOLdbcOY3hDMnOLN/" +
      "DCcQnEBwAsEJBCdsgFNsgBNuCScQnEBwAsEJ/xfOn0z5ORtO2HAmhvM0HKOhZ3tshmMmZN8PyBqamoZwENYU1Y2/7uuHnZ9yXbvSWFPfmPJ0" +
      "h8WE90947YS3TUjon4urdgojdB1RHf0vR6zj/WXQ4Yef4PuwSFG8E+bJzodolxcD+bWX/eDmoVXZZCJTHTMeb2UFP39V8IuLgl9eFOwKH692" +
      "YBf2YCKloKe+VJoFSrTmk8q+5kmvsvea7nLNXWMB+HoLhpteNl373ZkHw+7Mo+5ix41tmC7i87evL6+aDnk7bk+UtmegxPem/Y2SOM13kL1p" +
      "YrtW9b8oPSkc20HNWFn3GvZ/2er/MujEMmi50nLnbHWvl9XHXLf7BimrDx/4rnbBzO48rHNnYmD68cUzNo8fP8J/+SnCDRaLaMIh3f0i9pL3" +
      "v4Q4Oj548BuWoJCGhQsAAA==";
    expect((await load("orc.gz", Buffer.from(written, "base64"))).rows).toEqual([
      {
        id: 0,
        ll: [null, [], [1, null]],
        ml: { a: null, b: [], c: [2] },
        s: { l: null, m: {} },
        ls: [null, { items: null }, { items: [] }, { items: [3] }],
      },
      { id: 1, ll: null, ml: null, s: null, ls: null },
      { id: 2, ll: [[4], null], ml: {}, s: { l: [], m: null }, ls: [] },
    ]);
  });

  test("bytes are base64, unless binaryAsString", async () => {
    const content = await clickHouseFile("SELECT 'é' AS b", "ORC", "output_format_orc_string_as_string = 0");
    expect((await load("orc", content)).rows).toEqual([{ b: "w6k=" }]);
    expect((await load("orc", content, { source: { formatSettings: { binaryAsString: true } } })).rows).toEqual([
      { b: "é" },
    ]);
  });
});

test.concurrent.each(["parquet", "avro", "orc"])(
  "another kind of file named *.%s is refused as what it is",
  async (extension) => {
    const { job } = await load(extension, Buffer.from("%PDF-1.7 and so on"));
    expect(job.health).toMatchObject({
      code: "file_error",
      message: expect.stringMatching(/is not \w+\. It is a PDF/),
    });
    const checked = await load(extension, Buffer.from("%PDF-1.7 and so on"), REFUSE_ALL);
    expect(checked.job.statusMessage).toMatch(/It is a PDF/);
  },
);

test.concurrent.each([
  ["parquet", () => parquetOf("SELECT range AS id FROM range(5000)")],
  ["orc", () => clickHouseFile("SELECT toInt64(number) AS id FROM numbers(5000)", "ORC")],
  [
    "avro",
    () =>
      avroOf(
        avroRecord({ id: "int" }),
        Array.from({ length: 5000 }, (_, id) => ({ id })),
      ),
  ],
])("a preview of %s shows its first records", async (extension, make) => {
  await service.upload(`preview.${extension}`, await make());
  const source = { type: "uploaded", fileList: [`preview.${extension}`] };
  const spec = { type: "batch", target: { type: "table", tableName: "unmade" }, createTableIfNotExists: true, source };
  const { totals, records, rows } = await service.post("/jobs/preview", spec);
  expect([totals.numRowsRead, records[1], rows[2].id]).toEqual([1000, '{"id":1}', 2]);
});

test.concurrent("rows that DuckDB writes carry their job, and so do their file's statistics", async () => {
  const { job, table } = await load("parquet", await parquetOf("SELECT range AS id FROM range(3)"));
  expect(await service.query(`SELECT id FROM ${table} WHERE __job_id = '${job.id}'`)).toHaveLength(3);
  const log = join((await service.get(`/tables/${table}`)).location, "_delta_log");
  const entries = readdirSync(log).filter((name) => name.endsWith(".json"));
  const actions = entries.flatMap((name) => readFileSync(join(log, name), "utf8").trim().split("\n"));
  const stats = actions.flatMap((line) => JSON.parse(line).add?.stats ?? []).map((text) => JSON.parse(text));
  expect(stats).toMatchObject([{ minValues: { __job_id: job.id }, maxValues: { __job_id: job.id } }]);
});

test("a Parquet field that is not stored as its type says is damage, and no internal error", async () => {
  const content = await parquetOf("SELECT 1 AS id, 'x' AS mistyped");
  // The converted type follows the name: UTF8 becomes TIMESTAMP_MICROS.
  content[content.indexOf("mistyped\x25\x00") + 9] = 20;
  const { job } = await load("parquet", content);
  expect(job.statusMessage).toContain("a field is not stored as its type says");
});
