import fc from "fast-check";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "60" } });

let tables = 0;
const source = {
  inputSchema: [
    { name: "id", dataType: "long" },
    { name: "qty", dataType: "string" },
  ],
};
const qtyFrom = (expression: string) => ({ columnName: "qty", expression: `CAST(${expression} AS BIGINT)` });
const mappings = [{ columnName: "id", expression: '"id"' }, qtyFrom('"qty"')];
const WITHOUT_UNIT = { mappings: [qtyFrom(`REPLACE("qty", ' pcs', '')`)] };

async function load(quantities: string[], spec: object = { source, mappings }) {
  const table = `t${++tables}`;
  const job = await service.load(
    table,
    `${table}.csv`,
    `id,qty\n${quantities.map((qty, id) => `${id},${qty}\n`).join("")}`,
    spec,
  );
  const rows = async () =>
    (await service.query(`SELECT * FROM ${table}`)).map(({ id, qty }) => [id, qty]).sort(([a], [b]) => a - b);
  return { job, table, rows };
}
const replay = async (id: string, request: object = {}) =>
  service.waitForJob((await service.post(`/jobs/${id}/replay`, request)).id);
const states = async (id: string) => (await service.rejects(id)).map(({ state }) => state);

test("a replay loads exactly the records that a fix mends, and repeating it loads none twice", async () => {
  const { job, rows } = await load(["1", "2 pcs", "many", "4 pcs", "5,5"]);
  const preview = await service.post(`/jobs/${job.id}/replay?preview=true`, WITHOUT_UNIT);
  expect([preview.rows.map(({ qty }: any) => qty), preview.rejects.length, await rows()]).toEqual([
    [2, 4],
    2,
    [[0, 1]],
  ]);

  const first = await replay(job.id, WITHOUT_UNIT);
  expect(first).toMatchObject({
    executionStatus: "completed",
    replayOf: job.id,
    totals: { numRowsRead: 4, numRowsPersisted: 2, numRowsSkippedByError: 2 },
  });
  const rejects = await service.rejects(job.id);
  expect(rejects.map(({ state, resolvedByJobId }) => [state, resolvedByJobId])).toEqual([
    ["resolved", first.id],
    ["open", undefined],
    ["resolved", first.id],
    ["open", undefined],
  ]);
  const where = ({ id, sourceName, recordNumber, lineNumber, byteOffset, raw }: any) => [
    id,
    sourceName,
    recordNumber,
    lineNumber,
    byteOffset,
    raw,
  ];
  expect((await service.rejects(first.id)).map(where)).toEqual([rejects[1], rejects[3]].map(where));

  expect((await replay(job.id, WITHOUT_UNIT)).totals).toMatchObject({ numRowsRead: 2, numRowsPersisted: 0 });
  expect(await rows()).toEqual([
    [0, 1],
    [1, 2],
    [3, 4],
  ]);
});

test("replays that run at once load each record once", async () => {
  const { job, rows } = await load(Array.from({ length: 40 }, (_, id) => (id ? `${id} pcs` : "0")));
  const replays = await Promise.all([1, 2, 3, 4].map(() => replay(job.id, WITHOUT_UNIT)));
  expect(replays.map(({ executionStatus }) => executionStatus)).toEqual(Array(4).fill("completed"));
  expect(replays.map(({ totals }) => totals.numRowsPersisted).sort()).toEqual([0, 0, 0, 39]);
  expect(await rows()).toEqual(Array.from({ length: 40 }, (_, id) => [id, id]));
});

test("a replay takes a selection and corrections, and a replay of a replay closes the first job's rejects", async () => {
  const { job, rows } = await load(["0", "one", "2 pcs", "3,3", "four"]);
  const [one, , three] = await service.rejects(job.id);
  const corrected = await replay(job.id, {
    select: { ids: [one.id, three.id] },
    corrections: { [one.id]: "1,1", [three.id]: "3,3 pcs" },
  });
  expect(await service.rejects(corrected.id)).toMatchObject([
    { id: three.id, raw: "3,3 pcs", errors: [{ code: "InvalidValue" }] },
  ]);
  await replay(corrected.id, WITHOUT_UNIT);
  expect([await states(job.id), await states(corrected.id)]).toEqual([
    ["resolved", "open", "resolved", "open"],
    ["resolved"],
  ]);

  const filtered = await replay(job.id, { select: { columnName: "qty" }, filterExpression: '"id" <> 4' });
  expect([filtered.totals.numRowsSkippedByFilter, await states(job.id)]).toEqual([
    1,
    ["resolved", "open", "resolved", "resolved"],
  ]);
  expect(await rows()).toEqual([
    [0, 0],
    [1, 1],
    [3, 3],
  ]);
});

test("where a field's type was inferred, a new mapping gets its text, and the row gets the time of the first load", async () => {
  const { job, table, rows } = await load(["0", "1", "2", "3", "4 pcs"], {});
  await service.request("DELETE", `/files/${table}.csv`);
  await replay(job.id, WITHOUT_UNIT);
  expect((await rows()).at(-1)).toEqual([4, 4]);
  expect(await service.query(`SELECT DISTINCT __time FROM ${table}`)).toEqual([{ __time: job.startedTimestamp }]);
});

test("a replay does not round what the first load refused to", async () => {
  const { job } = await load([...Array(10_000).fill("0.5"), "9007199254740993"], {
    source: { formatSettings: { encoding: "latin1" } },
  });
  expect((await replay(job.id)).totals).toMatchObject({ numRowsRead: 1, numRowsSkippedByError: 1 });
  expect(await service.rejects(job.id)).toMatchObject([{ state: "open", errors: [{ code: "OutOfRange" }] }]);
});

test("a mistake in a replay is a 400 at its place in the request", async () => {
  const { job } = await load(["0", "x"]);
  const refusal = async (request: object) =>
    (await service.request("POST", `/jobs/${job.id}/replay`, request)).body.error;
  expect(await refusal({ mappings: [qtyFrom('"qtty"')] })).toMatchObject({
    target: "mappings[0].expression",
    message: expect.stringContaining('Did you mean "qty"'),
  });
  expect(await refusal({ corrections: { nothing: "1,1" } })).toMatchObject({ target: "corrections" });
  const unselected = { select: { ids: [] }, corrections: { [`${job.id}.0`]: "1,1" } };
  expect((await refusal(unselected)).message).toContain("select.ids leaves it out");
});

test("a replay that selects no open reject says so", async () => {
  const { job } = await load(["0", "x"]);
  expect((await replay(job.id, { select: { columnName: "id" } })).health.message).toContain("nothing to replay");
});

const actions = fc.oneof(
  fc.record({ restart: fc.option(fc.nat(6)) }),
  fc.record({ dismiss: fc.constantFrom({ code: "WrongFieldCount" }, { columnName: "qty" }), of: fc.nat() }),
  fc.record({
    replay: fc.constantFrom(
      {},
      WITHOUT_UNIT,
      { ...WITHOUT_UNIT, select: { code: "InvalidValue" } },
      { filterExpression: `"qty" <> 'many'` },
    ),
    of: fc.nat(),
  }),
);

test("after any restarts, replays and dismissals, each record is exactly one of loaded, rejected and filtered", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom("1", "2 pcs", "many", "3,3", "skip"), { maxLength: 14 }),
      fc.option(fc.nat(3), { nil: undefined, freq: 2 }),
      fc.array(fc.array(actions, { minLength: 1, maxLength: 2 }), { maxLength: 4 }),
      async (rest, maxParseExceptions, rounds) => {
        const quantities = ["1", ...rest];
        const { job, rows } = await load(quantities, {
          source,
          mappings,
          filterExpression: `"qty" <> 'skip'`,
          maxParseExceptions,
        });
        const jobs = [job.id];
        const act = async (action: any) => {
          const id = "restart" in action ? job.id : jobs[action.of % jobs.length];
          const [path, body] =
            "restart" in action
              ? ["status", { desiredExecutionStatus: "running", maxParseExceptions: action.restart }]
              : action.dismiss
                ? ["rejects/dismiss", { select: action.dismiss }]
                : ["replay", action.replay];
          const reply = await service.request("POST", `/jobs/${id}/${path}`, body);
          expect([200, 201, 409]).toContain(reply.status);
          if (reply.status === 201) jobs.push(reply.body.id);
        };
        for (const round of [...rounds, [{ restart: null }]]) {
          await Promise.all(round.map(act));
          await Promise.all(jobs.map((id) => service.waitForJob(id)));
        }

        const loaded = (await rows()).map(([id]) => id);
        const rejects = await service.rejects(job.id);
        const idsOf = (...wanted: string[]) =>
          rejects.filter(({ state }) => wanted.includes(state)).map(({ recordNumber }) => recordNumber - 1);
        const leftOut = idsOf("resolved").filter((id) => !loaded.includes(id));
        const skipped = [...quantities.keys()].filter((id) => quantities[id] === "skip");
        expect([...loaded, ...idsOf("open", "dismissed"), ...leftOut, ...skipped].sort((a, b) => a - b)).toEqual([
          ...quantities.keys(),
        ]);
        const totals = await Promise.all(jobs.map(service.totals));
        const sum = (name: string) => totals.reduce((all, each) => all + each[name], 0);
        expect([sum("numRowsPersisted"), sum("numRowsSkippedByFilter")]).toEqual([
          loaded.length,
          leftOut.length + skipped.length,
        ]);
      },
    ),
    { seed: 1, numRuns: 25 },
  ));
