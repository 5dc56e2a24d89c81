import type { Stores } from "../../catalog/stores.js";
import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { unpack } from "./jobs.js";
import { logsKey } from "./keys.js";

const BEGINNING = "0-0";

/** The entries after `cursor`, oldest first. */
export async function readLogs(
  { redis }: Stores,
  id: string,
  cursor: string = BEGINNING,
  limit: number = 1000,
): Promise<Schemas["Logs"]> {
  if (!/^\d{1,15}-\d{1,15}$/.test(cursor))
    throw badArgument({ target: "cursor", message: "It must be the nextCursor of an earlier reply." });
  const entries = await redis.xrange(logsKey(id), `(${cursor}`, "+", "COUNT", limit);
  return {
    logs: entries.map(([, [, entry]]) => unpack<Schemas["LogEntry"]>(entry!)),
    nextCursor: entries.at(-1)?.[0] ?? cursor,
  };
}
