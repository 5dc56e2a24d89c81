import { resolve } from "node:path";
import { createClient } from "../../client/client.js";
import { commandLine, shellWord } from "../command-line.js";
import { runUntilStopped } from "../lifetime.js";
import type { Outcome } from "../outcome.js";
import { startAllRoles, type RunningService } from "../roles.js";
import { explain, type Session } from "../session.js";
import type { Environment } from "../settings.js";
import { note, print } from "../terminal.js";
import { checkFiles } from "../uploads.js";
import { groupFiles, loadGroup } from "./load.js";

export async function serve(env: Environment, files: string[]): Promise<void> {
  const paths = files.map((file) => fromCallersFolder(env, file));
  checkFiles(paths);
  await runUntilStopped(async (onStop) => {
    // A line for each request would bury the tally and the link.
    const service = await startAllRoles({ ...env, TALLYHOUSE_LOG_LEVEL: env.TALLYHOUSE_LOG_LEVEL || "warn" }, onStop);
    const client = createClient({ baseUrl: service.url, apiKey: service.adminKey });
    const session: Session = { client, command: (...args) => pasteable(env, service, args) };
    let isStopping = false;
    onStop(() => (isStopping = true));

    const outcomes: Outcome[] = [];
    for (const group of groupFiles(paths)) {
      try {
        outcomes.push(await loadGroup(session, group));
      } catch (error) {
        if (isStopping) return;
        note(`${group.paths.join(", ")} did not load. ${(explain(error, service.url) as Error).message}`, "");
      }
    }
    await print(
      `Dashboard  ${service.url}/#key=${encodeURIComponent(service.adminKey)}`,
      `API        ${service.url}/docs`,
      "",
      "Next, in another terminal:",
      ...[`cd ${shellWord(process.cwd())}`, ...nextCommands(session, outcomes)].map((line) => `  ${line}`),
      "",
      "Ctrl-C stops the service.",
    );
  });
}

/** `npm start` moves to the package's folder, wherever in it the user was. */
function fromCallersFolder({ npm_lifecycle_event, npm_package_name, INIT_CWD }: Environment, file: string): string {
  const hasMoved = npm_lifecycle_event === "start" && npm_package_name === "tallyhouse" && INIT_CWD !== process.cwd();
  return hasMoved && INIT_CWD ? resolve(INIT_CWD, file) : file;
}

function nextCommands({ command }: Session, outcomes: Outcome[]): string[] {
  const table = outcomes.find(({ executionStatus }) => executionStatus === "completed")?.target?.tableName;
  const withRejects = outcomes.find(({ rejectCauses }) => rejectCauses.length > 0);
  return [
    ...(table ? [command("query", `SELECT * FROM "${table}" LIMIT 10`)] : []),
    ...(withRejects ? [command("rejects", withRejects.id)] : []),
    outcomes.length > 0 ? command("jobs") : command("load", "--help"),
  ];
}

/** The other terminal does not have this one's settings. */
function pasteable(env: Environment, { adminKey }: RunningService, args: string[]): string {
  const settings = {
    TALLYHOUSE_DATA_DIR: env.TALLYHOUSE_DATA_DIR,
    TALLYHOUSE_API_KEY: env.TALLYHOUSE_ADMIN_KEY && adminKey,
  };
  const assignments = Object.entries(settings).flatMap(([name, value]) => (value ? `${name}=${shellWord(value)}` : []));
  return [...assignments, commandLine(env, ...args)].join(" ");
}
