import { expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService();
const ID = { name: "id", dataType: "long" };

const put = (name: string, change: object) => service.request("PUT", `/tables/${name}`, { name, ...change });

test("a new table is strict, has __time first, and is listed", async () => {
  const reply = await service.request("POST", "/tables", {
    name: "a/b ü",
    schema: [{ name: "n", dataType: "bigint" }],
  });
  expect(reply.status).toBe(201);
  expect(reply.body).toMatchObject({
    type: "detail",
    schemaMode: "strict",
    partitioningGranularity: "day",
    schema: [
      { name: "__time", dataType: "timestamp" },
      { name: "n", dataType: "long" },
    ],
    version: 0,
    totalRows: 0,
  });
  expect(await service.get(reply.headers.get("location")!)).toEqual(reply.body);
  expect((await service.get("/tables")).values).toContainEqual(reply.body);
});

test("of many requests for one name, one makes the table and the others get 409", async () => {
  const replies = await Promise.all([1, 2, 3, 4].map(() => service.request("POST", "/tables", { name: "raced" })));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  const missing = await service.request("GET", "/tables/racd");
  expect([missing.status, missing.body.error.message]).toEqual([404, expect.stringContaining('Did you mean "raced"')]);
});

test("all that is wrong with a schema comes in one reply", async () => {
  const schema = [
    ID,
    { name: "ID", dataType: "long" },
    { name: "__job_id", dataType: "string" },
    { name: "__time", dataType: "long" },
    { name: "price", dataType: "decimal", precision: 2, scale: 3 },
  ];
  const { body } = await service.request("POST", "/tables", { name: "bad", schema, clusteringColumns: ["prize"] });
  expect(body.error.details.map(({ target }: any) => target).sort()).toEqual([
    "clusteringColumns[0]",
    "schema[1].name",
    "schema[2].name",
    "schema[3].dataType",
    "schema[4].scale",
  ]);
});

test("a table with rows can gain a column and relax nullable, but not lose one or tighten it", async () => {
  await service.post("/tables", { name: "grown", schema: [{ ...ID, nullable: false }] });
  await service.load("grown", "grown.ndjson", '{"id":1}');
  const note = { name: "note", dataType: "string" };
  expect((await put("grown", { schema: [ID, note] })).body).toMatchObject({ totalRows: 1 });
  expect(await service.query("SELECT id, note FROM grown")).toEqual([{ id: 1, note: null }]);
  expect((await put("grown", { schema: [note] })).body.error.message).toContain('must keep the column "id"');
  expect((await put("grown", { schema: [ID, { ...note, nullable: false }] })).body.error.target).toBe(
    "schema[1].nullable",
  );
});

test("a table as it was read can be sent back, but not once it is stale", async () => {
  const table = await service.post("/tables", { name: "edited", schema: [ID] });
  expect((await put("edited", { ...table, description: "first" })).body).toMatchObject({ version: 1 });
  expect((await put("edited", { ...table, description: "second" })).status).toBe(409);
  expect((await put("edited", { name: "renamed" })).status).toBe(400);
  expect(await service.get("/tables/edited")).toMatchObject({ description: "first", schema: table.schema });
});

test("an aggregate table without rows can become a detail one", async () => {
  await service.post("/tables", { name: "retyped", type: "aggregate" });
  expect((await put("retyped", { type: "detail", schema: [ID] })).body).toMatchObject({ type: "detail" });
});
