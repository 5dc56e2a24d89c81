import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { emptyTally } from "../../contract/tally.js";
import { Memory } from "../../engine/columns/memory.js";
import { selectRows } from "../../engine/columns/vectors.js";
import { Conflict } from "../../tables/change.js";
import { commit } from "../../tables/commit.js";
import { columnProblems, withColumns } from "../../tables/definition.js";
import { readSnapshot } from "../../tables/read.js";
import { FileStager } from "../../tables/stager.js";
import { findTarget } from "../spec/target.js";
import { errorColumnNames, errorRows, misfitOf } from "./error-rows.js";
import type { RejectTarget } from "./target.js";

/** A row for each reject. The table's log says how far it has got, so each arrives exactly once. */
export const TABLE_TARGET: RejectTarget<Schemas["TableRejectTarget"]> = {
  async check({ stores, project }, spec, at) {
    const { definition } = await findTarget(stores, project, spec.tableName, { createTableIfNotExists: true });
    const message = columnProblems(errorColumnNames(spec))[0]?.message ?? misfitOf(definition, spec);
    if (message) throw badArgument({ target: at, message });
  },

  async send(delivery, spec) {
    const { stores, project, jobId } = delivery;
    const table = await (await findTarget(stores, project, spec.tableName, { createTableIfNotExists: true })).ensure();
    const mark = `forwarded/${jobId}`;
    const { definition, marks } = await readSnapshot(stores, table);
    const rejects = delivery.rejects.filter(({ number }) => number >= ((marks[mark] as number | undefined) ?? 0));
    if (rejects.length === 0) return;

    const memory = new Memory();
    const stager = new FileStager(stores.storage, table);
    const columns = errorRows(memory, definition, spec, { ...delivery, rejects });
    const { path, size, rows, stats } = await stager.stageRows(
      columns,
      jobId,
      selectRows(memory, rejects.length),
      memory,
    );
    memory.release();
    await stager.published();

    const tally = { ...emptyTally(), numRowsRead: rows, numRowsProcessed: rows, numRowsPersisted: rows };
    await commit(stores, table, (current) => {
      if (current.marks[mark] !== marks[mark]) throw new Conflict("Another worker has forwarded these rejects.");
      return {
        operation: "WRITE",
        by: { jobId, attempt: 1, tally },
        add: [{ path, size, rows, stats }],
        definition: withColumns(current.definition, columns),
        marks: { [mark]: rejects.at(-1)!.number + 1 },
      };
    });
  },
};
