import assert from "node:assert";
import { statSync } from "node:fs";
import { link } from "node:fs/promises";
import { join } from "node:path";
import { startS3 } from "../../test/support/s3.js";
import { cleanUp, temporaryFolder } from "../../test/support/sandbox.js";
import { startService } from "../../test/support/service.js";
import { prepareDataset, type Dataset } from "../dataset.js";
import { commandUser } from "../interfaces/cli.js";
import { dashboardUser } from "../interfaces/dashboard.js";
import { clientUser, curlUser } from "../interfaces/http.js";
import type { UserMaker } from "../interfaces/user.js";
import { orders } from "../workloads/orders.js";
import { elapsedMs, median, megabytes, milliseconds, type Benchmark } from "./suite.js";

const WORKLOAD = orders("hundredth-bad", 0.01);
const SIZES = { small: 1000, large: 1_000_000 };

const WAYS: [name: string, makeUser: UserMaker, onS3?: true][] = [
  ["curl", curlUser],
  ["Client", clientUser],
  ["CLI", commandUser],
  ["Dashboard", dashboardUser],
  ["Client, S3 storage", clientUser, true],
];

export const INTERFACES: Benchmark[] = Object.entries(SIZES).map(([size, usual]) => ({
  name: `interfaces/${size}`,
  async run({ records = usual, runs }) {
    const dataset = await prepareDataset(WORKLOAD, "ndjson", records);
    const rows = new Map<string, Record<string, string>>();
    for (const [name, makeUser, onS3] of WAYS) {
      for (const [step, times] of await timeVisits(makeUser, onS3, dataset, runs))
        rows.set(step, { Step: step, ...rows.get(step), [name]: milliseconds(median(times)) });
      await cleanUp();
    }
    const bytes = megabytes(statSync(dataset.files[0]!).size);
    return {
      title: `${records} records (${bytes}), one in a hundred bad, with everything inferred`,
      rows: [...rows.values()],
    };
  },
}));

async function timeVisits(
  makeUser: UserMaker,
  onS3: true | undefined,
  { files, records }: Dataset,
  runs: number,
): Promise<Map<string, number[]>> {
  const service = await startService({ env: onS3 && (await startS3()).storageEnv() });
  const user = await makeUser(service);
  const times = new Map<string, number[]>();
  try {
    for (let run = 0; run < runs; run++) {
      const table = `visit_${run}`;
      const path = join(temporaryFolder(), `${table}.ndjson`);
      await link(files[0]!, path);
      const sql = `SELECT country, COUNT(*) AS orders, SUM(total) AS sales FROM ${table} GROUP BY country`;
      for (const [step, act] of Object.entries(await user.visit({ path, table, sql })))
        times.set(step, [...(times.get(step) ?? []), await elapsedMs(act)]);

      const [replay, load] = (await service.get(`/jobs?targetTableName=${table}`)).values;
      assert.deepEqual(
        [load.totals.numRowsRead, replay.totals.numRowsRead],
        [records, load.totals.numRowsSkippedByError],
      );
    }
  } finally {
    await user.close?.();
  }
  return times;
}
