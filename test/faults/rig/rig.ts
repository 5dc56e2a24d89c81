import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { paginateListObjectsV2 } from "@aws-sdk/client-s3";
import { expect } from "vitest";
import { connectRedis } from "../../../src/catalog/stores.js";
import { QUEUE_PREFIX } from "../../../src/jobs/queue.js";
import { startS3, type TestS3 } from "../../support/s3.js";
import { temporaryFolder } from "../../support/sandbox.js";
import { startService, type Worker } from "../../support/service.js";
import { check, type Reported } from "./checker.js";
import { openDoor } from "./door.js";
import { Gate } from "./gate.js";
import { readStored } from "./stored.js";
import { csvOf, MEND, specFor, type Input } from "./workload.js";

export const STORES = ["a folder", "S3"] as const;

/** Patterns for the keys of a table's rows, rejects and log entries, and of uploads. */
export const ROWS = /tables\/[^/]+\/part-/;
export const REJECTS = /\/_rejects\//;
export const ENTRY = /\/_delta_log\/\d+\.json$/;
export const UPLOAD = /\/files\//;

/** A thousand records make three splits, and a hundred make one. */
const SPLIT_BYTES = 9000;

export type Rig = Awaited<ReturnType<typeof startRig>>;
export type Table = ReturnType<Rig["newTable"]>;

/** A service, with no worker yet, whose every use of storage passes `gate`. The API's name there is "api". */
export async function startRig(store: (typeof STORES)[number], splitBytes = SPLIT_BYTES) {
  const gate = new Gate();
  const s3 = store === "S3" ? await startS3() : undefined;
  const folder = join(temporaryFolder(), "storage");
  async function environmentOf(who: string) {
    const door = await openDoor(gate, who, s3?.endpoint);
    return {
      ...(s3 ? { ...s3.storageEnv(), AWS_ENDPOINT_URL: door } : { TALLYHOUSE_STORAGE: folder }),
      TALLYHOUSE_SPLIT_BYTES: String(splitBytes),
      NODE_OPTIONS: `--require "${resolve("test/faults/rig/preload.cjs")}"`,
      FAULT_DOOR: door,
      FAULT_FOLDER: folder,
    };
  }
  const service = await startService({ workers: 0, env: await environmentOf("api") });
  // A round of upkeep over the tables of earlier tests would walk into the traps of later ones.
  const redis = connectRedis(service.settings);
  await redis.set("th:upkeep:all", "1").finally(() => redis.disconnect());
  const workers = new Map<string, Worker>();
  const count = { workers: 0, tables: 0, records: 0 };

  async function startWorker(more?: NodeJS.ProcessEnv): Promise<Worker & { who: string }> {
    const who = `worker ${++count.workers}`;
    const starting = service.startWorker({ ...(await environmentOf(who)), ...more });
    // It can reach storage before it says that it is ready.
    workers.set(who, service.workers.at(-1)!);
    return Object.assign(await starting, { who });
  }

  function newTable() {
    const name = `t${++count.tables}`;
    const inputs = new Map<string, Input | undefined>();
    let location: string | undefined;
    const adopt = (id: string, input?: Input) => (inputs.set(id, input), id);
    async function prepare(records: number) {
      const input = { from: (count.records += records) - records, count: records };
      const upload = await service.upload(`${input.from}.csv`, csvOf(input));
      return { input, upload, spec: specFor(name, upload.name) };
    }
    /** The table's files, and its jobs once all have ended. */
    async function settle() {
      const jobs: Reported[] = [];
      for (const [id, input] of inputs) jobs.push({ ...(await service.waitForJob(id)), input });
      return { jobs, folder: s3 ? await download(s3, await locate()) : await locate() };
    }
    const locate = async (): Promise<string> => (location ??= (await service.get(`/tables/${name}`)).location);
    return {
      name,
      prepare,
      adopt,
      settle,
      locate,
      async load(records: number, more: object = {}) {
        const { input, spec } = await prepare(records);
        return adopt((await service.post("/jobs", { ...spec, ...more })).id, input);
      },
      replay: async (id: string) => adopt((await service.post(`/jobs/${id}/replay`, MEND)).id),
      /** Waits for the jobs to end, holds storage to them, and gives their statuses. */
      async verify(): Promise<string[]> {
        const { jobs, folder } = await settle();
        expect(check(await readStored(folder), jobs).slice(0, 10)).toEqual([]);
        return jobs.map(({ executionStatus }) => executionStatus);
      },
    };
  }

  return {
    ...service,
    gate,
    s3,
    folder,
    startWorker,
    newTable,
    named: (who: string) => workers.get(who)!,
    /** The worker that is running, or a new one. */
    worker: async () => (service.workers[0] ?? (await startWorker())) as Awaited<ReturnType<typeof startWorker>>,
    setStatus: (id: string, desiredExecutionStatus: string) =>
      service.request("POST", `/jobs/${id}/status`, { desiredExecutionStatus }),
    logCodes: async (id: string) => (await service.logs(id)).map(({ code }) => code),
    /** Saves waiting for the locks of a worker that is dead or frozen to run out, and gives how many it held. */
    async expireLocks() {
      const redis = connectRedis(service.settings);
      const locks = await redis.keys(`${QUEUE_PREFIX}:*:lock`);
      for (const key of locks) await redis.del(key);
      redis.disconnect();
      return locks.length;
    },
  };
}

/** Copies the objects below `location` into a new folder. */
async function download({ client, bucket: Bucket }: TestS3, location: string): Promise<string> {
  const [folder, Prefix] = [temporaryFolder(), `${location.slice(`s3://${Bucket}/`.length)}/`];
  for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
    for (const { Key } of Contents) {
      const path = join(folder, Key!.slice(Prefix.length));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, await (await client.getObject({ Bucket, Key })).Body!.transformToByteArray());
    }
  }
  return folder;
}
