import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { order, orderLoader, ORDERS, THREE_BAD } from "./orders.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "900" } });
const load = orderLoader(service);

test("three bad fields are one reject with three errors, and one row in a table target", async () => {
  const errorFields = { count: "n", descriptions: "why", fields: "what", codes: "how" };
  const { job } = await load(`${order(1)}\n${THREE_BAD}\n`, {
    errorHandling: { targets: [{ type: "table", tableName: "errors", errorFields }] },
  });
  const rejects = await service.rejects(job.id);
  expect(rejects.map(({ errors }) => errors.map(({ fieldName }: any) => fieldName))).toEqual([["at", "qty", "user"]]);
  const rows = await waitFor(
    async () => (await service.request("POST", "/query/sql", { query: "SELECT * FROM errors" })).body[0],
  );
  expect(rows).toMatchObject({
    reject_id: rejects[0].id,
    id: "2",
    at: "never",
    qty: "many",
    reject_record: THREE_BAD,
  });
  expect(rows).toMatchObject({ n: 3, what: "at,qty,user", how: "InvalidValue,InvalidValue,NullNotAllowed" });
  expect(rows.why).toBe(rejects[0].errors.map(({ message }: any) => message).join("; "));
  expect(await service.query("SELECT COUNT(*) AS n FROM errors")).toEqual([{ n: 1 }]);
});

const folder = join(service.localRoot, "out");
const sentTo = (prefix: string) =>
  existsSync(join(folder, prefix)) &&
  readdirSync(join(folder, prefix))
    .filter((name) => name.endsWith(".ndjson"))
    .flatMap((name) =>
      readFileSync(join(folder, prefix, name), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    );

test("a folder that cannot be written delays no load, shows in the job's health, and gets everything once it can", async () => {
  await service.post("/connections", { name: "out", type: "directory", path: folder });
  mkdirSync(folder);
  writeFileSync(join(folder, "bad"), "a file where the folder should be");
  const { job } = await load(ORDERS, {
    errorHandling: { targets: [{ type: "directory", connectionName: "out", prefix: "bad" }] },
  });
  const health = async () => (await service.get(`/jobs/${job.id}`)).health.code;
  expect(job.executionStatus).toBe("completed");
  await waitFor(async () => (await health()) === "unable_to_proceed");
  expect((await service.request("DELETE", "/connections/out")).status).toBe(409);

  rmSync(join(folder, "bad"));
  await waitFor(async () => (await health()) === "invalid_rows_found");
  expect(sentTo("bad")).toEqual((await service.rejects(job.id)).map((reject) => ({ jobId: job.id, ...reject })));
});

test("STAGE_RECORD sends the record as the failing stage saw it", async () => {
  const targets = [{ type: "directory", connectionName: "out", prefix: "staged/" }];
  await load(`${order(1)}\n${order(2, { user: null })}\n{"cut`, {
    errorHandling: { targets, recordPolicy: "STAGE_RECORD" },
  });
  const sent = await waitFor(() => (sentTo("staged") || []).length > 0 && sentTo("staged"));
  expect((sent as any[]).map(({ raw }) => raw)).toEqual([
    '{"__time":"2025-01-02T03:04:05.000Z","id":2,"user":null,"qty":2}',
    '{"cut',
  ]);
});

test.each([
  [{ type: "directory", connectionName: "ouy" }, 'Did you mean "out"'],
  [{ type: "directory", connectionName: "out", prefix: "../elsewhere" }, "stay in it"],
  [{ type: "table", tableName: "orders1" }, "nullable string"],
])("a target that cannot work is a 400: %j", async (target, message) => {
  await expect(load(ORDERS, { errorHandling: { targets: [target] } })).rejects.toThrow(
    JSON.stringify(message).slice(1, -1),
  );
});
