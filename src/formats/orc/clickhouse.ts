import { fork, type ChildProcess } from "node:child_process";
import { createRequire } from "node:module";
import pLimit from "p-limit";
import { Outage } from "../../contract/errors.js";
import { packagePath } from "../../contract/package.js";
import type { Reply } from "./clickhouse-process.js";

const IDLE_MS = 10_000;

export const NO_CHDB =
  'Reading ORC needs the package chdb, which is optional because it is large. Add it with "npm install chdb" where Tallyhouse is installed, or use the Docker image.';

/** One for this thread, kept while there is work: starting it takes half a second. */
let child: ChildProcess | undefined;
let idle: NodeJS.Timeout | undefined;
const oneAtATime = pLimit(1);

export function hasChdb(): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve("chdb"));
  } catch {
    return false;
  }
}

/** Runs a statement, and gives ClickHouse's words if it fails. Throws `Outage` if it could not be run. */
export function runClickHouse(sql: string): Promise<string | undefined> {
  return oneAtATime(async () => {
    clearTimeout(idle);
    if (!child?.connected) child = start();
    const running = child;
    try {
      const { error, missing } = await ask(running, sql);
      if (missing) throw new Outage(NO_CHDB);
      return error;
    } finally {
      running.channel?.unref();
      idle = setTimeout(() => running.connected && running.disconnect(), IDLE_MS).unref();
    }
  });
}

function start(): ChildProcess {
  // It needs none of the server's settings or secrets.
  const { PATH, HOME, TMPDIR } = process.env;
  const options = { env: { PATH, HOME, TMPDIR, TZ: "UTC" }, execArgv: [] };
  const started = fork(packagePath("dist/src/formats/orc/clickhouse-process.js"), { ...options, stdio: "ignore" });
  started.on("error", () => {}).unref();
  return started;
}

function ask(running: ChildProcess, sql: string): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const onMessage = (reply: Reply): void => {
      running.off("close", onClose);
      resolve(reply);
    };
    const onClose = (code: number | null, signal: string | null): void => {
      if (signal === "SIGSEGV" || signal === "SIGABRT") resolve({ error: "it crashed the reader" });
      else reject(new Outage(`The process that reads ORC ended (${signal ?? `exit code ${code}`}).`));
    };
    running.channel?.ref();
    running.once("message", onMessage).once("close", onClose).send(sql);
  });
}
