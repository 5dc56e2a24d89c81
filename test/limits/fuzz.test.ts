import fc from "fast-check";
import { expect, test } from "vitest";
import { sumOfOutcomes } from "../faults/rig/checker.js";
import { startService } from "../support/service.js";
import { damagedBinary, damagedText, type DamagedFile } from "./damaged-files.js";
import { oddSpec } from "./odd-specs.js";

const service = await startService({ env: { TALLYHOUSE_SPLIT_BYTES: "300" } });

const RUNS = Number(process.env.TALLYHOUSE_FUZZ_RUNS ?? 30);
const SEED = Number(process.env.TALLYHOUSE_FAULT_SEED ?? 1);

let tables = 0;

/**
 * The job is refused, or ends in a way that it can explain, with counts that its table and its rejects bear out. Gives
 * whether it loaded a row.
 */
async function runSoundly({ name, content }: DamagedFile, spec: any): Promise<boolean> {
  const tableName = `t${++tables}`;
  await service.upload(name, content);
  const source = { type: "uploaded", fileList: [name], ...spec.source };
  const least = { type: "batch", target: { type: "table", tableName }, createTableIfNotExists: true };
  const reply = await service.request("POST", "/jobs", { ...least, ...spec, source });
  expect([201, 400], reply.text).toContain(reply.status);
  if (reply.status === 400) return false;

  const job = await ended(reply.body.id);
  const { numRowsSkippedByError: rejected, numRowsProcessedWithWarning: warned } = job.totals;
  // The record that passes a limit is kept whatever the policy.
  const last = Number(job.health.code === "error_limit_exceeded");
  const kept = spec.errorHandling?.onRecordError === "discard" ? last : rejected + warned;
  expect(await service.rejects(job.id)).toHaveLength(kept);
  let rows = job.totals.numRowsPersisted;
  if (job.executionStatus === "completed" && kept > 0) {
    const replay = await ended((await service.post(`/jobs/${job.id}/replay`, {})).id);
    expect(replay.totals.numRowsRead, replay.statusMessage).toBe(rejected);
    rows += replay.totals.numRowsPersisted;
  }
  expect(await service.query(`SELECT * FROM ${tableName}`)).toHaveLength(rows);
  return rows > 0;
}

async function ended(id: string) {
  const job = await service.waitForJob(id);
  expect(job.health.code, job.statusMessage).not.toBe("internal_error");
  expect(sumOfOutcomes(job.totals)).toBe(job.totals.numRowsRead);
  return job;
}

const tolerant = fc.constant({ errorHandling: { onFileError: "tolerate" } });

test.each([
  ["damaged text file", damagedText(6), tolerant],
  ["damaged Parquet or Avro file", damagedBinary(3), tolerant],
  ["odd spec", fc.oneof({ arbitrary: damagedText(2), weight: 3 }, damagedBinary(0)), oddSpec],
])(
  "no %s gives an internal error, a hang or a broken tally",
  async (_, files, specs) => {
    let loaded = 0;
    const sound = fc.asyncProperty(files, specs, async (file, spec) => {
      loaded += Number(await runSoundly(file, spec));
    });
    await fc.assert(sound, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    // Jobs that all fail at their first byte would prove little.
    expect(loaded).toBeGreaterThan(RUNS / 5);
  },
  60_000 + RUNS * 3000,
);
