import { EXIT } from "./exit.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const SHUTDOWN_DEADLINE_MS = 25_000;
const PARENT_CHECK_MS = 250;

/** Registers something to stop when the service does. The last one registered is stopped first. */
export type OnStop = (stop: () => unknown) => void;

/** Runs `start`, waits to be told to end, and then stops whatever `start` registered, as it does if `start` fails. */
export async function runUntilStopped(start: (onStop: OnStop) => Promise<void>): Promise<void> {
  const stops: (() => unknown)[] = [];
  const told = toldToStop();
  // A closed terminal or pipe must not crash the service, least of all while it stops.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    await Promise.race([told, start((stop) => stops.push(stop)).then(() => told)]);
  } finally {
    setTimeout(() => {
      console.error("Tallyhouse did not stop in time, and ends now. Unfinished jobs go on at the next start.");
      process.exit(EXIT.failed);
    }, SHUTDOWN_DEADLINE_MS).unref();
    while (stops.length > 0) await stops.pop()!();
  }
}

function toldToStop(): Promise<unknown> {
  return new Promise((resolve) => {
    // The handlers stay: npm passes on the Ctrl-C that the terminal has already sent here.
    for (const signal of SIGNALS) process.on(signal, resolve);

    // npm passes on neither SIGHUP nor its own death, and the shell that npx puts in between passes on nothing.
    const parent = process.ppid;
    const startedByNpm = ["start", "npx"].includes(process.env.npm_lifecycle_event ?? "");
    setInterval(() => startedByNpm && process.ppid !== parent && resolve(undefined), PARENT_CHECK_MS);
  });
}
