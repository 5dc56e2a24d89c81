import type { Schemas } from "../../client/client.js";
import { grouped } from "../../contract/counts.js";
import { accepted } from "../../contract/tally.js";
import { tableLines } from "../columns.js";
import { badUsage, EXIT } from "../exit.js";
import { exitCodeOf, readOutcome, runJob } from "../outcome.js";
import type { Session } from "../session.js";
import { note, print } from "../terminal.js";
import { printJson } from "../values.js";

interface Output {
  json?: boolean;
}

interface JobFilters {
  table?: string;
  status?: Schemas["ExecutionStatus"];
  limit: number;
}

export async function jobs({ client: { api, projectId } }: Session, options: JobFilters & Output): Promise<void> {
  const query = { targetTableName: options.table, executionStatus: options.status, paginationLimit: options.limit };
  const list = (await api.GET("/v1/projects/{projectId}/jobs", { params: { path: { projectId }, query } })).data!;
  if (options.json) return printJson(list);
  const rows = list.values.map(({ id, type, target, executionStatus, totals, createdTimestamp }) => [
    id,
    type,
    target?.tableName ?? "",
    executionStatus,
    ...[
      totals.numRowsRead,
      ["failed", "canceled"].includes(executionStatus) && type !== "streaming" ? 0 : accepted(totals),
      totals.numRowsSkippedByError,
      totals.numRowsSkippedByFilter,
    ].map(grouped),
    createdTimestamp,
  ]);
  await print(
    ...tableLines(["job", "type", "table", "status", "read", "loaded", "rejected", "filtered", "created"], rows),
  );
  if (list.moreResultsAvailable) note("There are more: raise --limit, or filter with --table or --status.");
}

export async function logs(session: Session, jobId: string, options: { follow?: boolean } & Output): Promise<number> {
  const { client } = session;
  const show = (entry: Schemas["LogEntry"]): Promise<void> =>
    options.json
      ? printJson(entry)
      : print(`${entry.timestamp}  ${entry.healthStatus.padEnd(5)}  ${entry.code}: ${entry.message}`);

  if (options.follow) {
    session.watchedJobId = jobId;
    for await (const entry of client.followLogs(jobId)) await show(entry);
    session.watchedJobId = undefined;
    return (await client.getJob(jobId)).executionStatus === "completed" ? EXIT.ok : EXIT.failed;
  }
  for (let cursor: string | undefined; ;) {
    const params = { path: { projectId: client.projectId, jobId }, query: { cursor, paginationLimit: 1000 } };
    const page = (await client.api.GET("/v1/projects/{projectId}/jobs/{jobId}/logs", { params })).data!;
    if (page.logs.length === 0) return EXIT.ok;
    for (const entry of page.logs) await show(entry);
    cursor = page.nextCursor;
  }
}

export async function undo(session: Session, jobId: string, { json }: Output): Promise<number> {
  const tableName = (await session.client.getJob(jobId)).target?.tableName;
  if (tableName === undefined) throw badUsage(`Job ${jobId} wrote to no table.`);
  const spec = { type: "delete_data", target: { type: "table", tableName }, jobId } as const;
  const job = await runJob(session, () => session.client.createJob(spec));
  if (json) await printJson(await readOutcome(session, job));
  else if (job.executionStatus === "completed") await print(`Removed the rows of job ${jobId} from ${tableName}.`);
  else await print(`Undoing job ${jobId}: job ${job.id} ${job.executionStatus}. ${job.statusMessage ?? ""}`);
  return exitCodeOf(job);
}

export async function cancel({ client }: Session, jobId: string, { json }: Output): Promise<number> {
  const params = { path: { projectId: client.projectId, jobId } };
  const body = { desiredExecutionStatus: "canceled" } as const;
  await client.api.POST("/v1/projects/{projectId}/jobs/{jobId}/status", { params, body });
  const job = await client.waitForJob(jobId);
  const isCanceled = job.executionStatus === "canceled";
  await (json
    ? printJson(job)
    : print(`Job ${jobId} ${isCanceled ? "is canceled" : `had already ${job.executionStatus}`}.`));
  return isCanceled ? EXIT.ok : EXIT.failed;
}
