import { createClient, TallyhouseError, type Tallyhouse } from "../client/client.js";
import { commandLine } from "./command-line.js";
import { announcedUrl } from "./data-folder.js";
import { badUsage, CommandError, EXIT } from "./exit.js";
import { checkKey, findKey } from "./keys.js";
import { localUrl, readAddress, readDataFolder, type Environment } from "./settings.js";
import { note } from "./terminal.js";

/** What a command needs to work with a running service. */
export interface Session {
  client: Tallyhouse;
  /** The job that the command has started or is watching, and that would outlast it. */
  watchedJobId?: string;
  isPostingJob?: boolean;
  /** A `tallyhouse` command to suggest. */
  command(...args: string[]): string;
}

/** Runs a thin command against the service that the settings name. */
export async function withSession<T>(env: Environment, use: (session: Session) => Promise<T>): Promise<T> {
  const baseUrl = serviceUrl(env);
  const client = createClient({
    baseUrl,
    apiKey: await apiKey(env, baseUrl),
    project: env.TALLYHOUSE_PROJECT || undefined,
  });
  const session: Session = { client, command: (...args) => commandLine(env, ...args) };
  process.once("SIGINT", () => {
    note(...interruptionLines(session));
    process.exit(EXIT.interrupted);
  });
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // The reader has had enough, as with `| head`. That is no failure, unless a job is still being watched.
    if (error.code !== "EPIPE") note(error.message);
    process.exit(error.code === "EPIPE" && !session.watchedJobId ? EXIT.ok : EXIT.failed);
  });
  try {
    return await use(session);
  } catch (error) {
    throw explain(error, baseUrl);
  } finally {
    note();
  }
}

/** Puts a refusal or a lost connection in words for the person at the terminal. */
export function explain(error: unknown, baseUrl: string): unknown {
  if (error instanceof TallyhouseError) {
    const hint = error.status === 401 ? " Check TALLYHOUSE_API_KEY and TALLYHOUSE_DATA_DIR." : "";
    return new CommandError(error.message + hint, error.status === 400 ? EXIT.usage : EXIT.failed);
  }
  // This is how fetch fails.
  if (!(error instanceof TypeError && error.cause instanceof Error)) return error;
  const reason = error.cause.message || (error.cause as NodeJS.ErrnoException).code;
  return new CommandError(
    error.message === "terminated"
      ? `The reply from ${baseUrl} broke off (${reason}), so the output is incomplete.`
      : `Cannot reach Tallyhouse at ${baseUrl} (${reason}). Start it with the "serve" command, or set TALLYHOUSE_URL.`,
  );
}

function interruptionLines({ watchedJobId, isPostingJob, command }: Session): string[] {
  if (isPostingJob)
    return ["Interrupted while a job was being posted, so it may be running. See:", `  ${command("jobs")}`];
  if (!watchedJobId) return ["Interrupted. This command has left no job running."];
  return [
    `Interrupted. Job ${watchedJobId} still runs. To follow it, or to cancel it:`,
    `  ${command("logs", watchedJobId, "--follow")}`,
    `  ${command("cancel", watchedJobId)}`,
  ];
}

function serviceUrl(env: Environment): string {
  const given = env.TALLYHOUSE_URL;
  if (given) {
    if (/^https?:\/\/[^@]+$/.test(given) && URL.canParse(given)) return given;
    throw badUsage("TALLYHOUSE_URL must be an address such as http://127.0.0.1:4180, with no user name or password.");
  }
  const { host, port } = readAddress(env);
  const isStated = Boolean(env.TALLYHOUSE_PORT) && port !== 0;
  return (!isStated && announcedUrl(readDataFolder(env))) || localUrl(host, port);
}

async function apiKey(env: Environment, url: string): Promise<string> {
  if (env.TALLYHOUSE_API_KEY) return checkKey(env.TALLYHOUSE_API_KEY, "TALLYHOUSE_API_KEY");
  if (env.TALLYHOUSE_URL && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)) {
    throw badUsage(`Set TALLYHOUSE_API_KEY to a key for ${url}. The local admin key is not sent to other machines.`);
  }
  const folder = readDataFolder(env);
  const key = await findKey("admin", env, folder);
  if (key !== undefined) return key;
  throw new CommandError(
    `No service has run on ${folder}. Start one with the "serve" command, set TALLYHOUSE_DATA_DIR to the folder of ` +
      "one that runs, or set TALLYHOUSE_URL and TALLYHOUSE_API_KEY.",
  );
}
