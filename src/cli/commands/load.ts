import type { Schemas } from "../../client/client.js";
import { counted } from "../../contract/counts.js";
import { splitFileName, tableNameFor } from "../../contract/file-names.js";
import { accepted } from "../../contract/tally.js";
import { badUsage, EXIT } from "../exit.js";
import { exitCodeOf, printOutcome, readOutcome, runJob, type Outcome } from "../outcome.js";
import { previewLines } from "../reports.js";
import type { Session } from "../session.js";
import { readSpecFile } from "../spec-file.js";
import { note, print } from "../terminal.js";
import { checkFiles, ensureUploaded } from "../uploads.js";
import { printJson } from "../values.js";

type BatchSpec = Schemas["BatchJobSpec"] & { source: Schemas["UploadedSource"] };

interface LoadOptions {
  table?: string;
  spec?: string;
  encoding?: string;
  preview?: boolean;
  replace?: boolean;
  again?: boolean;
  json?: boolean;
}

/** The files of one job. */
export interface FileGroup {
  tableName: string;
  paths: string[];
}

export async function load(session: Session, paths: string[], options: LoadOptions): Promise<number> {
  checkFiles(paths);
  const given = readSpecFile<BatchSpec>(options.spec);
  if ((given.type ?? "batch") !== "batch")
    throw badUsage(`The spec is for a ${given.type} job, but this command runs batch jobs.`);
  const isReplace = options.replace || given.ingestionMode === "replace";

  const codes: number[] = [];
  for (const group of groupFiles(paths, options.table ?? given.target?.tableName, isReplace)) {
    if (options.preview) {
      codes.push(await preview(session, await specFor(session, group, given, options), options));
      continue;
    }
    const outcome = await loadGroup(session, group, given, options);
    if (outcome.rejectCauses.length > 0) note(`To see the rejects: ${session.command("rejects", outcome.id)}`);
    const hasNoRows = exitCodeOf(outcome) === EXIT.ok && accepted(outcome.totals) === 0 && !wasLoadedBefore(outcome);
    codes.push(hasNoRows ? EXIT.rejects : exitCodeOf(outcome));
  }
  return codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes);
}

/** One job for each table and kind of file. A replace takes all of a table's files, or each would undo the last. */
export function groupFiles(paths: string[], table?: string, isReplace = false): FileGroup[] {
  const groups = new Map<string, FileGroup>();
  for (const path of paths) {
    const tableName = table ?? tableNameFor(path);
    const key = JSON.stringify([tableName, isReplace || splitFileName(path).extensions.toLowerCase()]);
    if (!groups.has(key)) groups.set(key, { tableName, paths: [] });
    groups.get(key)!.paths.push(path);
  }
  return [...groups.values()];
}

export async function loadGroup(
  session: Session,
  group: FileGroup,
  given: Partial<BatchSpec> = {},
  options: LoadOptions = {},
): Promise<Outcome> {
  const spec = await specFor(session, group, given, options);
  const outcome = await readOutcome(session, await runJob(session, () => session.client.createJob(spec)));
  const subject = `${group.paths.length > 1 ? counted(group.paths.length, "file") : group.paths[0]} → ${group.tableName}`;
  if (options.json || !wasLoadedBefore(outcome)) {
    await printOutcome(subject, outcome, options.json);
  } else {
    const reasons = new Set(outcome.files.map(({ statusMessage }) => `  ${statusMessage}`));
    await print(`${subject}: already loaded`, ...reasons, "  To load it once more, use load --again.", "");
  }
  return outcome;
}

async function specFor(
  { client }: Session,
  { tableName, paths }: FileGroup,
  given: Partial<BatchSpec>,
  { encoding, replace, again }: LoadOptions,
): Promise<BatchSpec> {
  const fileList = new Set<string>();
  for (const path of paths) {
    const name = await ensureUploaded(client, path);
    if (fileList.has(name)) note(`${path} has the same name and content as an earlier file, and is loaded once.`);
    fileList.add(name);
  }
  const formatSettings = given.source?.formatSettings;
  const isReplace = replace || given.ingestionMode === "replace";
  return {
    createTableIfNotExists: true,
    ...given,
    type: "batch",
    target: { ...given.target, type: "table", tableName },
    source: {
      ...given.source,
      type: "uploaded",
      fileList: [...fileList],
      formatSettings: encoding ? { ...formatSettings, encoding } : formatSettings,
    },
    ...(replace && { ingestionMode: "replace", ...(!given.target?.intervals?.length && { replaceAll: true }) }),
    skipLoadedFiles: !again && !isReplace && (given.skipLoadedFiles ?? true),
  };
}

async function preview(
  { client: { api, projectId } }: Session,
  body: BatchSpec,
  { json }: LoadOptions,
): Promise<number> {
  const { data } = await api.POST("/v1/projects/{projectId}/jobs/preview", { params: { path: { projectId } }, body });
  await (json ? printJson(data) : print(...previewLines(data!), ""));
  return data!.rejects.length > 0 || data!.rows.length === 0 ? EXIT.rejects : EXIT.ok;
}

/**
 * A file is also skipped for a file error, if the spec says so, but that leaves the job with a warning. `files` is only
 * the first page of them, so the tally speaks for the rest.
 */
export function wasLoadedBefore({ executionStatus, health, totals, files }: Outcome): boolean {
  const readNothing = totals.numRowsRead === 0 && files.every(({ status }) => status === "skipped");
  return executionStatus === "completed" && health.status === "ok" && readNothing;
}
