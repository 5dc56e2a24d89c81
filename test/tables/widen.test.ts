import { expect, test } from "vitest";
import { readDelta } from "../support/delta-reader.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { completed, tableOn } from "./life.js";

const service = await startService();

const widen = (name: string, column: object) => service.request("PUT", `/tables/${name}`, { name, schema: [column] });

async function tableWith(name: string, type: object, values: string[]) {
  await service.post("/tables", { name, schema: [{ name: "id", ...type }] });
  completed(await service.load(name, `${name}.ndjson`, values.map((value) => `{"id":${value}}`).join("\n")));
}

test("after a column is widened to string, a replay loads the rest, and deleted rows still restore", async () => {
  const table = tableOn(service, "users");
  await tableWith("users", { dataType: "long" }, ["9007199254740993"]);
  await table.delete("all");
  const job = completed(await service.load("users", "more.ndjson", '{"id":123}\n{"id":"u-124"}'));
  expect((await widen("users", { name: "id", dataType: "string" })).body).toMatchObject({ totalRows: 1 });
  completed(await service.waitForJob((await service.post(`/jobs/${job.id}/replay`, {})).id));
  await table.restore("1970/2100");
  const ids = ["123", "9007199254740993", "u-124"];
  expect(await table.ids()).toEqual(ids);
  expect(readDelta(await table.location(), "id", "ORDER BY id")).toEqual(ids.map((id) => ({ id })));
});

const decimal = (precision: number, scale: number) => ({ dataType: "decimal", precision, scale });

test.each([
  [{ dataType: "long" }, "9007199254740992", { dataType: "double" }, 9007199254740992],
  [{ dataType: "long" }, "-12", decimal(4, 2), -12],
  [{ dataType: "float" }, "0.5", { dataType: "double" }, 0.5],
  [decimal(4, 2), "1.25", decimal(9, 3), 1.25],
  [{ dataType: "boolean" }, "true", { dataType: "string" }, "true"],
  [{ dataType: "timestamp" }, '"2025-01-01T00:00:00.000001Z"', { dataType: "string" }, "2025-01-01T00:00:00.000001Z"],
])("%o with %s widens to %o", async (from, value, to, widened) => {
  const name = `widened_${from.dataType}_${to.dataType}`;
  await tableWith(name, from, [value, "null"]);
  expect((await widen(name, { name: "id", ...to })).body.schema[1]).toMatchObject(to);
  const ids = (await service.query(`SELECT id FROM ${name}`)).map(({ id }) =>
    id === null || typeof id === "string" ? id : Number(id),
  );
  expect(ids).toEqual([widened, null]);
});

test.each([
  [{ dataType: "long" }, "9007199254740993", { dataType: "double" }, "would change"],
  [{ dataType: "long" }, "100", decimal(4, 2), "would change"],
  [{ dataType: "double" }, "1", { dataType: "long" }, "cannot change"],
  [{ dataType: "json" }, "1", { dataType: "string" }, "cannot change"],
])("%o with %s is not changed to %o", async (from, value, to, reason) => {
  const name = `kept_${from.dataType}_${to.dataType}`;
  await tableWith(name, from, ["1", value]);
  const before = await service.get(`/tables/${name}`);
  const reply = await widen(name, { name: "id", ...to });
  expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining(reason)]);
  expect(await service.get(`/tables/${name}`)).toEqual(before);
});

test("a stream whose ids turn into text holds every record once, after a widening, a new spec and a replay", async () => {
  await service.post("/connections", { name: "clicks", type: "push_streaming" });
  const specWith = (dataType: string) => ({
    type: "streaming",
    target: { type: "table", tableName: "clicks" },
    source: { type: "connection", connectionName: "clicks", inputSchema: [{ name: "id", dataType }] },
    createTableIfNotExists: true,
  });
  const { id } = await service.post("/jobs", specWith("long"));
  const push = async (events: string, read: number) => {
    await service.post("/events/clicks", events);
    await waitFor(async () => (await service.totals(id)).numRowsRead === read);
  };
  await push('{"id":1}\n{"id":"u-2"}', 2);
  expect((await widen("clicks", { name: "id", dataType: "string" })).status).toBe(200);
  await push('{"id":3}', 3);

  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "suspended" });
  expect((await service.request("PUT", `/jobs/${id}`, specWith("string"))).status).toBe(200);
  await service.post(`/jobs/${id}/status`, { desiredExecutionStatus: "running" });
  await push('{"id":"u-4"}', 4);
  completed(await service.waitForJob((await service.post(`/jobs/${id}/replay`, {})).id));
  expect(await tableOn(service, "clicks").ids()).toEqual(["1", "3", "u-2", "u-4"]);
});
