import { readFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { packagePath } from "../contract/package.js";
import { EXIT } from "./exit.js";
import type { Session } from "./session.js";
import type { Environment } from "./settings.js";

type ClientCommand = (session: Session, ...argumentsAndOptions: never[]) => Promise<number | void>;

/** Each command imports its code when it runs, so that the thin ones never load the service's modules. */
export async function runCommand(argv: string[], env: Environment): Promise<number> {
  const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const program = new Command("tallyhouse").description(description).version(version).exitOverride();
  let exitCode: number = EXIT.ok;

  addServiceCommands(program, env);
  addClientCommands((usage, summary, load) =>
    program
      .command(usage)
      .description(summary)
      .option("--json", "print JSON")
      .action(async (...args: unknown[]) => {
        const [{ withSession }, command] = await Promise.all([import("./session.js"), load()]);
        exitCode = (await withSession(env, (session) => command(session, ...(args as never[])))) ?? EXIT.ok;
      }),
  );
  await program.parseAsync(argv);
  return exitCode;
}

function addServiceCommands(program: Command, env: Environment): void {
  program
    .command("serve [file...]")
    .description("run the whole service, load the files, and keep serving")
    .action(async (files: string[]) => (await import("./commands/serve.js")).serve(env, files));
  program
    .command("api")
    .description("run the API and the dashboard alone")
    .action(async () => (await import("./roles.js")).runApi(env));
  program
    .command("worker")
    .description("run a worker alone")
    .action(async () => (await import("./roles.js")).runWorker(env));
}

function addClientCommands(add: (usage: string, summary: string, load: () => Promise<ClientCommand>) => Command): void {
  add("load <file...>", "upload files and load them", async () => (await import("./commands/load.js")).load)
    .option("--table <name>", "the table, made if it is missing (default: from each file's name)")
    .option("--spec <file>", "a JSON job spec, or a part of one")
    .option("--encoding <name>", "the encoding of text files (default: utf-8)")
    .option("--preview", "show what would be loaded, and load nothing")
    .option("--replace", "replace the table's rows")
    .option("--again", "load a file even if the table already holds its content");

  add(
    "query <sql>",
    'run a query ("-": from standard input)',
    async () => (await import("./commands/query.js")).query,
  ).addOption(
    new Option("--format <format>", "how to print rows").choices(["table", "csv", "ndjson"]).conflicts("json"),
  );

  add("jobs", "list jobs, newest first", async () => (await import("./commands/jobs.js")).jobs)
    .option("--table <name>", "only jobs on this table")
    .option("--status <status>", "only jobs in this state, such as running or failed")
    .option("--limit <n>", "how many to list", pageSize, 20);

  add("logs <job>", "print a job's logs", async () => (await import("./commands/jobs.js")).logs).option(
    "-f, --follow",
    "go on until the job ends",
  );

  add("rejects <job>", "print a job's rejects", async () => (await import("./commands/rejects.js")).rejects)
    .option("--code <code>", "only rejects with this error code")
    .option("--column <name>", "only rejects with an error in this column")
    .option("--source <name>", "only rejects from this file")
    .option("--state <state>", "only rejects in this state, such as open")
    .option("--limit <n>", "how many to print", pageSize, 20)
    .addOption(new Option("--summary", "count them by cause").conflicts(["code", "column", "source", "state"]))
    .addOption(
      new Option("--download <format>", "write all of them")
        .choices(["ndjson", "csv", "raw"])
        .conflicts(["json", "summary"]),
    );

  add("replay <job>", "load a job's open rejects again", async () => (await import("./commands/replay.js")).replay)
    .option("--mapping <column=expression>", "change or add a mapping (repeatable)", pairs)
    .option("--field <name=type>", "read an input field as this type (repeatable)", pairs)
    .option("--encoding <name>", "read the records in this encoding")
    .option("--code <code>", "only rejects with this error code")
    .option("--column <name>", "only rejects with an error in this column")
    .option("--spec <file>", "a whole replay request, as JSON")
    .option("--preview", "show the outcome, and load nothing")
    .option("--force", "replay although some of the job's data has since been removed");

  add(
    "undo <job>",
    "remove the rows that a job and its replays loaded",
    async () => (await import("./commands/jobs.js")).undo,
  );
  add("cancel <job>", "stop a job", async () => (await import("./commands/jobs.js")).cancel);
}

function pageSize(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 1000) return Number(text);
  throw new InvalidArgumentError("It must be a number from 1 to 1000.");
}

function pairs(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name && value) return [...earlier, [name.trim(), value.trim()]];
  throw new InvalidArgumentError('It must be a name, "=" and a value.');
}
