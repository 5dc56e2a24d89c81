import { SYSTEM_TABLES } from "../../jobs/system-tables/system-tables.js";
import { requirePermission } from "../auth.js";
import type { Handlers } from "../handler.js";
import { streamed } from "../reply.js";

export const queryRoutes: Handlers = {
  async querySql({ stores, project, body, caller, signal }) {
    // It loads DuckDB, which start-up need not wait for.
    const { runQuery } = await import("../../query/run.js");
    const { contentType, chunks } = await runQuery(stores, project, body, {
      authorize: (permission, purpose) => requirePermission(caller, permission, purpose),
      systemTables: SYSTEM_TABLES,
      signal,
    });
    return streamed(contentType, chunks);
  },
};
