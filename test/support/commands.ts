import { cleanEnvironment, startProcess } from "./sandbox.js";
import { MAIN_SCRIPT } from "./service.js";

/** Starts a program. `done` settles with its exit code and with what it wrote to each stream. */
export function start(command: string, args: string[], { env = {}, cwd = process.cwd() } = {}) {
  const streams = { stdout: "", stderr: "" };
  const child = startProcess(args.slice(0, 2).join(" ").slice(-20), command, args, {
    cwd,
    env: { ...cleanEnvironment(), ...env },
    onOutput: (text, stream) => (streams[stream] += text),
  });
  return { ...child, streams, done: child.ended.then((code) => ({ code, ...streams })) };
}

export function tallyhouse(args: string[], options?: Parameters<typeof start>[2]) {
  return start(process.execPath, [MAIN_SCRIPT, ...args], options);
}

/** Waits for the last thing that `serve` prints, and returns what it said. */
export async function served(child: ReturnType<typeof start>) {
  await child.printed(/Ctrl-C stops/);
  const [, url, key] = /(http\S+)\/#key=(\S+)/.exec(child.streams.stdout)!;
  const commands = child.streams.stdout.split(/Next.*\n/)[1]!.match(/(?<=^ {2})\S.*/gm)!;
  return { url, key, commands };
}
