import type { Stores } from "../catalog/stores.js";
import { Memory } from "../engine/columns/memory.js";
import { Conflict } from "../tables/change.js";
import { commit } from "../tables/commit.js";
import type { TableAddress } from "../tables/paths.js";
import { readSnapshot } from "../tables/read.js";
import { FileStager } from "../tables/stager.js";
import { closureSideFile, rejectFiles, type StagedFile } from "./files.js";
import { findNumbers } from "./reader.js";
import { filterSql, type RejectFilter, type RejectScope } from "./scan.js";
import { stateStamp } from "./superseding.js";
import { stageClosures } from "./writer.js";

const NUMBERS_PER_FILE = 1_000_000;

class StateChanged extends Conflict {}

/** Closes the job's open rejects that match, and gives how many they were. */
export async function dismissRejects(
  stores: Stores,
  table: TableAddress,
  jobId: string,
  filter: RejectFilter,
): Promise<number> {
  for (;;) {
    const snapshot = await readSnapshot(stores, table);
    const staged = await stageOpen(stores, { table, snapshot, jobId }, filter);
    if (staged.length === 0) return 0;
    const { ownerId } = rejectFiles(snapshot, jobId)[0]!;
    try {
      await commit(stores, table, (current) => {
        // A replay may have resolved some of them meanwhile, and a reject is closed only once.
        if (stateStamp(current, ownerId) !== stateStamp(snapshot, ownerId)) throw new StateChanged();
        return {
          operation: "DISMISS REJECTS",
          addSide: staged.map((file) => closureSideFile(ownerId, { ...file, state: "dismissed" })),
        };
      });
      return staged.reduce((sum, { count }) => sum + count, 0);
    } catch (error) {
      if (!(error instanceof StateChanged)) throw error;
    }
  }
}

function stageOpen(stores: Stores, scope: RejectScope, filter: RejectFilter): Promise<StagedFile[]> {
  return stores.engine.withConnection(async (connection) => {
    const stager = new FileStager(stores.storage, scope.table);
    const staged: StagedFile[] = [];
    for (let from = 0; ; from = staged.at(-1)!.to) {
      const files = rejectFiles(scope.snapshot, scope.jobId).filter(({ to }) => to > from);
      const where = `number >= ${from} AND ${filterSql({ ...filter, states: ["open"] })}`;
      const numbers = await findNumbers(stores, connection, scope, files, where, NUMBERS_PER_FILE);
      if (numbers.length > 0) staged.push(await stageClosures(stager, new Memory(), numbers));
      if (numbers.length < NUMBERS_PER_FILE) break;
    }
    await stager.published();
    return staged;
  });
}
