import assert from "node:assert";
import { text } from "node:stream/consumers";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openStores, type Stores } from "../../src/catalog/stores.js";
import { emptyTally } from "../../src/contract/tally.js";
import { keepTable } from "../../src/jobs/upkeep.js";
import { runQuery } from "../../src/query/run.js";
import { openStorage } from "../../src/storage/open.js";
import { commit } from "../../src/tables/commit.js";
import { newDefinition, TIME } from "../../src/tables/definition.js";
import type { TableRef } from "../../src/tables/paths.js";
import { readSnapshot } from "../../src/tables/read.js";
import { createTable } from "../../src/tables/tables.js";
import { writeRows } from "../../src/tables/write.js";
import { temporaryFolder } from "../../test/support/sandbox.js";
import { median, megabytes, type Benchmark } from "./suite.js";

const COLUMNS = [TIME, { name: "id", type: "long" as const, nullable: true }];
const ROWS_PER_COMMIT = 10;
/** A stream commits about once a second, and its table's upkeep runs every five. */
const COMMITS_PER_UPKEEP = 5;
/** From one checkpoint to the next, so that a median covers the best moment and the worst. */
const TIMED_COMMITS = 100;

type Costs = Record<"Cold read" | "Commit" | "Query", number>;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A table that gets a stream's commits, each of a few rows and a position, and a worker's upkeep. */
class StreamedTable {
  commits = 0;

  constructor(
    readonly stores: Stores,
    readonly table: TableRef,
  ) {}

  /** Gives how long the commit itself took. */
  async append(): Promise<number> {
    const { stores, table } = this;
    const first = this.commits++ * ROWS_PER_COMMIT;
    const rows = `SELECT epoch_ms(id) AS __time, id, 'stream' AS __job_id FROM range(${first}, ${first + ROWS_PER_COMMIT}) AS ids(id)`;
    const add = await stores.engine.withConnection((connection) => writeRows(stores, connection, table, rows, COLUMNS));
    const counts = {
      numRowsRead: ROWS_PER_COMMIT,
      numRowsProcessed: ROWS_PER_COMMIT,
      numRowsPersisted: ROWS_PER_COMMIT,
    };
    const by = { jobId: "stream", attempt: 1, tally: { ...emptyTally(), ...counts } };
    const took = await timed(() =>
      commit(stores, table, () => ({ operation: "WRITE", by, add, marks: { at: first } })),
    );
    if (this.commits % COMMITS_PER_UPKEEP === 0) await keepTable({ stores, table });
    return took;
  }

  async sample(): Promise<Costs> {
    const { stores, table } = this;
    const cold = { ...stores, storage: openStorage(stores.settings.storage, stores.settings.dataFolder) };
    const Commit = await this.append();
    return {
      "Cold read": await timed(() => readSnapshot(cold, table)),
      Commit,
      Query: await timed(() => this.#count()),
    };
  }

  async #count(): Promise<void> {
    const request = { query: `SELECT COUNT(id) AS n FROM ${this.table.name}` };
    const options = { authorize: () => {}, signal: new AbortController().signal };
    const { chunks } = await runQuery(this.stores, this.table.project, request, options);
    assert.deepEqual(JSON.parse(await text(chunks)), [{ n: this.commits * ROWS_PER_COMMIT }]);
  }
}

function heapBytes(): number {
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
  return process.memoryUsage().heapUsed;
}

/** What a table costs to read, write and query after 100 commits and after 10,000. */
export const LONG_LOG: Benchmark = {
  name: "tables/long-log",
  async run({ records = 100_000 }) {
    const folder = temporaryFolder();
    const unused = { redisUrl: `unix://${folder}/unused`, secretKey: "", localRoots: [], logLevel: "silent" };
    const stores = openStores({ ...unused, storage: folder, dataFolder: folder });
    const tables = [];
    for (const commits of [100, Math.ceil(records / ROWS_PER_COMMIT)]) {
      const definition = newDefinition(`table_${tables.length}`, { columns: COLUMNS });
      const table = new StreamedTable(stores, await createTable(stores, "default", definition));
      while (table.commits < commits) await table.append();
      const { files } = await readSnapshot(stores, table.table);
      tables.push({ table, commits, files: files.length, heap: heapBytes(), samples: [] as Costs[] });
    }
    // In turns, so that a slow spell of the machine falls on both alike.
    for (let turn = 0; turn < TIMED_COMMITS; turn++) {
      for (const { table, samples } of tables) samples.push(await table.sample());
    }
    await stores.close();
    return {
      title: `Commits of ${ROWS_PER_COMMIT} rows, in a folder. Medians over the next ${TIMED_COMMITS} commits`,
      rows: tables.map(({ commits, files, heap, samples }) => {
        const cost = (name: keyof Costs): string => `${median(samples.map((sample) => sample[name])).toFixed(2)} ms`;
        const costs = { "Cold read": cost("Cold read"), Commit: cost("Commit"), Query: cost("Query") };
        return { "After commits": String(commits), ...costs, "Data files": String(files), Heap: megabytes(heap) };
      }),
    };
  },
};
