import type { Schemas } from "../../client/client.js";
import { EXIT } from "../exit.js";
import { exitCodeOf, printOutcome, readOutcome, runJob } from "../outcome.js";
import { previewLines } from "../reports.js";
import type { Session } from "../session.js";
import { readSpecFile } from "../spec-file.js";
import { print } from "../terminal.js";
import { printJson } from "../values.js";

type ReplayRequest = Schemas["ReplayRequest"];

interface ReplayOptions {
  mapping?: [column: string, expression: string][];
  field?: [name: string, type: Schemas["DataType"]][];
  encoding?: string;
  code?: Schemas["RejectCode"];
  column?: string;
  spec?: string;
  preview?: boolean;
  force?: boolean;
  json?: boolean;
}

export async function replay(session: Session, jobId: string, options: ReplayOptions): Promise<number> {
  const { api, projectId } = session.client;
  const request = {
    params: { path: { projectId, jobId }, query: { preview: options.preview } },
    body: requestOf(options),
  };
  const post = async <Reply>(): Promise<Reply> =>
    (await api.POST("/v1/projects/{projectId}/jobs/{jobId}/replay", request)).data as Reply;

  if (options.preview) {
    const preview = await post<Schemas["Preview"]>();
    await (options.json ? printJson(preview) : print(...previewLines(preview)));
    return preview.rejects.length > 0 ? EXIT.rejects : EXIT.ok;
  }
  const job = await runJob(session, post<Schemas["Job"]>);
  await printOutcome(`Replay of ${jobId}`, await readOutcome(session, job), options.json);
  return exitCodeOf(job);
}

function requestOf({ spec, mapping = [], field = [], encoding, code, column, force }: ReplayOptions): ReplayRequest {
  const given = readSpecFile<ReplayRequest>(spec);
  const mappings = mapping.map(([columnName, expression]) => ({ columnName, expression }));
  const inputSchema = field.map(([name, dataType]) => ({ name, dataType }));
  return {
    ...given,
    mappings: laidOver(given.mappings, mappings, "columnName"),
    inputSchema: laidOver(given.inputSchema, inputSchema, "name"),
    ...(encoding && { formatSettings: { ...given.formatSettings, encoding } }),
    ...((code ?? column) && {
      select: { ...given.select, ...(code && { code }), ...(column && { columnName: column }) },
    }),
    ...(force && { force }),
  };
}

function laidOver<Entry>(base: Entry[] | undefined, changes: Entry[], key: keyof Entry): Entry[] | undefined {
  if (changes.length === 0) return base;
  return [...(base ?? []).filter((entry) => !changes.some((change) => change[key] === entry[key])), ...changes];
}
