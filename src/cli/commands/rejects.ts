import type { Schemas } from "../../client/client.js";
import { causeLines, rejectLines } from "../reports.js";
import type { Session } from "../session.js";
import { copyToOutput, note, print } from "../terminal.js";
import { printJson } from "../values.js";

interface RejectOptions {
  code?: Schemas["RejectCode"];
  column?: string;
  source?: string;
  state?: Schemas["RejectState"];
  limit: number;
  summary?: boolean;
  download?: "ndjson" | "csv" | "raw";
  json?: boolean;
}

export async function rejects(
  { client: { api, projectId } }: Session,
  jobId: string,
  options: RejectOptions,
): Promise<void> {
  const path = { projectId, jobId };
  const filters = { code: options.code, columnName: options.column, sourceName: options.source, state: options.state };

  if (options.download) {
    const params = { path, query: { ...filters, format: options.download } };
    const reply = await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects/download", {
      params,
      parseAs: "stream",
    });
    return copyToOutput(reply.response.body);
  }
  if (options.summary) {
    const { data } = await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects/summary", { params: { path } });
    return options.json ? printJson(data) : print(...causeLines(data!.values));
  }
  const params = { path, query: { ...filters, paginationLimit: options.limit } };
  const page = (await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects", { params })).data!;
  await (options.json ? printJson(page) : print(...page.values.flatMap(rejectLines)));
  if (page.values.length === 0) note("No rejects.");
  if (page.nextCursor) note("There are more: raise --limit, count them with --summary, or get all with --download.");
}
