import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Environment } from "./settings.js";

/**
 * Runs its arguments beside a watcher that waits for the end of the parent's pipe and then kills the process group.
 * The system closes that pipe however the parent ends, so even `kill -9` leaves nothing behind.
 */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

const KEPT_CHARACTERS = 256 * 1024;

export interface ChildOptions {
  env?: Environment;
  cwd?: string;
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
}

/** A process that cannot outlive this one. It has a group of its own, so Ctrl-C reaches it only through `stop`. */
export interface Child {
  pid: number;
  /** Settles with the exit code, or with the name of the signal that ended it. */
  ended: Promise<number | string>;
  /** The latest part of what it wrote to either stream. */
  output(): string;
  /** Waits until the output matches, and fails with the output if the process ends first. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  signal(signal: NodeJS.Signals): void;
  /** Asks it to end, and kills it if it has not within `graceMs`. */
  stop(graceMs?: number): Promise<void>;
}

export function startChild(command: string, args: string[], { env, cwd, onOutput }: ChildOptions = {}): Child {
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], { env, cwd, detached: true });
  const ended = once(child, "close").then(([code, signal]) => (code ?? signal) as number | string);
  let output = "";
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
      onOutput?.(text, stream);
      child.emit("output");
    });
  }
  return {
    pid: child.pid!,
    ended,
    output: () => output,
    async printed(pattern) {
      for (let over = false; ;) {
        const match = pattern.exec(output);
        if (match) return match;
        if (over) throw new Error(`${command} ended (${await ended}). It wrote:\n${output}`);
        over = await Promise.race([ended.then(() => true), once(child, "output").then(() => false)]);
      }
    },
    signal: (signal) => void child.kill(signal),
    async stop(graceMs = 10_000) {
      child.kill("SIGTERM");
      const deadline = setTimeout(() => child.kill("SIGKILL"), graceMs);
      await ended;
      clearTimeout(deadline);
    },
  };
}
