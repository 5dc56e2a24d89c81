import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService({ workers: 0 });

const target = { type: "table", tableName: "orders" };
const source = { type: "inline", data: "{}" };
const job = (changes: object) => ({ type: "batch", target, source, ...changes });

async function refusal(body: unknown, path = "/jobs", method = "POST") {
  const reply = await service.request(method, path, body);
  expect(reply.status, reply.text).toBe(400);
  expect(reply.body.error.code).toBe("BadArgument");
  return reply.body.error;
}

describe("a body that is not usable JSON", () => {
  test.each(["text/plain", "application/x-www-form-urlencoded", ""])(
    "sent as '%s' names the header to send",
    async (type) => {
      const reply = await service.request("POST", "/jobs", job({}), { headers: { "content-type": type } });
      expect(reply.status).toBe(415);
      expect(reply.body.error.message).toContain("Content-Type: application/json");
    },
  );

  test("gives the line, the column and the object around a syntax error", async () => {
    const error = await refusal('{"type": "batch",\n "source": {"formatSettings": {"format": "csv",}}}');
    expect(error.target).toBe("source.formatSettings");
    expect(error.message).toMatch(/line 2, column 48.*comma/);
  });

  test.each([
    ["nothing", "", /needs a JSON body/],
    ["two values", "{} {}", /more after the value/],
    ["a list", "[]", /must be an object, not an array/],
    ["other bytes than UTF-8", Buffer.from('{"type":"caf\xe9"}', "latin1"), /not UTF-8/],
    ["text with half a character", '{"a": ["😀", "\\ud83d"]}', /^a\[1\]: .*surrogate/],
    ["deep nesting", "[".repeat(100_000), /limit of 128 levels/],
    ["cut gzip", gzipSync("{}").subarray(0, 15), /gzip/],
    ["gzip with a member after padding", Buffer.concat([gzipSync("{}"), Buffer.alloc(4), gzipSync("1")]), /gzip/],
  ])("is refused if it is %s", async (_, body, message) => {
    expect((await refusal(body)).message).toMatch(message);
  });

  test.each([
    ["too many bytes", `"${"x".repeat(17 << 20)}"`],
    ["too many bytes once decompressed", gzipSync(Buffer.alloc(64 << 20, " "))],
    ["too many values", `[${"1,".repeat(300_000)}1]`],
  ])("is a 413 if it has %s", async (_, body) => {
    expect((await service.request("POST", "/jobs", body)).status).toBe(413);
  });
});

describe("a body that breaks the contract", () => {
  test("names a missing property by its path", async () => {
    expect(await refusal(job({ target: { type: "table" } }))).toEqual({
      code: "BadArgument",
      message: "target.tableName: This property is required.",
      target: "target.tableName",
      details: [{ code: "BadArgument", message: "This property is required.", target: "target.tableName" }],
    });
  });

  test("says which type is wanted", async () => {
    const error = await refusal(job({ target: { ...target, intervals: "2000-01-03/2020-01-20" } }));
    expect(error.message).toBe("target.intervals: It must be an array of strings, not a string.");
  });

  test("lists the formats and suggests the nearest", async () => {
    const error = await refusal(job({ source: { ...source, formatSettings: { format: "json" } } }));
    expect(error.target).toBe("source.formatSettings");
    expect(error.message).toMatch(/"csv", "parquet".*Did you mean "nd-json"\?/);
  });

  test("reports every problem at once, and none from a branch that was not chosen", async () => {
    const mappings = [
      { columnName: "a", expression: "1" },
      { columnName: "b", expresion: "2" },
    ];
    const { details } = await refusal(job({ mappings, maxParseExceptions: -1, source: { type: "upload" } }));
    expect(Object.fromEntries(details.map(({ target, message }: any) => [target, message]))).toEqual({
      "source.type":
        '"upload" is not allowed. Use one of "uploaded", "inline", "s3", "directory", "table". Did you mean "uploaded"?',
      "mappings[1].expression": "This property is required.",
      "mappings[1].expresion": 'Unknown property. Did you mean "expression"?',
      maxParseExceptions: "It must be at least 0.",
    });
  });

  test("reaches into a format inside a format", async () => {
    const formatSettings = { format: "kafka", valueFormat: { delimiter: 1, quote: null } };
    const { details } = await refusal(job({ source: { ...source, formatSettings } }));
    expect(details.map(({ target }: any) => target)).toEqual(["source.formatSettings.valueFormat.delimiter"]);
  });

  test("reports a bounded number of problems", async () => {
    expect((await refusal(job({ dimensionExclusions: Array(200_000).fill(1) }))).details).toHaveLength(100);
  });

  test.each([
    ["flattenSpec", "/jobs", job({ source: { ...source, formatSettings: { flattenSpec: { fields: [] } } } })],
    ["kinesis", "/connections", { name: "k", type: "kinesis" }],
    ["thetaSketch", "/tables", { name: "t", schema: [{ name: "s", dataType: "thetaSketch" }] }],
  ])("refuses Polaris's %s by name", async (feature, path, body) => {
    expect((await refusal(body, path)).message).toContain(`"${feature}" is a feature of Polaris`);
  });

  test("does not take the source of a replay", async () => {
    expect((await refusal(job({ source: { type: "rejects", jobId: "x" } }))).target).toBe("source.type");
  });

  test("treats __proto__ as any other unknown property", async () => {
    expect((await refusal('{"name":"a","permissions":[],"__proto__":{"x":1}}', "/apikeys")).target).toBe("__proto__");
  });

  test("judges a job's update as a spec only if it has a type", async () => {
    expect((await refusal({ desiredExecutionStatus: "cancelled" }, "/jobs/x", "PUT")).message).toMatch(
      /mean "canceled"/,
    );
    expect((await refusal({ type: "sql" }, "/jobs/x", "PUT")).message).toBe("query: This property is required.");
  });
});

test("a byte order mark, gzip and an unknown null do no harm", async () => {
  const body = gzipSync('\uFEFF{"name": "a", "permissions": [], "colour": null}');
  const headers = { "content-encoding": "gzip", "content-type": "application/json; charset=UTF-8" };
  expect((await service.request("POST", "/apikeys/", body, { headers })).status).toBe(201);
});

test("query parameters are checked like properties", async () => {
  const { message } = await refusal(undefined, "/jobs?paginationLimit=1001&executionStatus=done&sortOder=asc", "GET");
  expect(message).toContain("paginationLimit: It must be at most 1000.");
  expect(message).toContain('executionStatus: "done" is not allowed.');
  expect(message).toContain('sortOder: Unknown query parameter. Did you mean "sortOrder"?');
});

test("a wrong path, method or project is answered with the right one", async () => {
  const message = async (method: string, path: string) => (await service.request(method, path)).body.error.message;
  expect(await message("GET", "/jobs/7/log")).toContain('Did you mean "/v1/projects/default/jobs/7/logs"?');
  expect(await message("DELETE", "/jobs/7")).toContain("That path takes GET, PUT.");
  expect(await message("DELETE", "/tables/orders")).toContain("drop_table");
  expect(await message("GET", "/v1/projects/defualt/apikeys")).toContain('Did you mean "default"?');
  expect(await message("GET", "/files/100%")).toContain("percent-encoded");
});
