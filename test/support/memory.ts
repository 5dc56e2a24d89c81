import { existsSync, readFileSync } from "node:fs";

/** The most that a process has ever had resident, in bytes, where the system tells it. */
export function peakMemory(pid: number): number | undefined {
  const status = `/proc/${pid}/status`;
  return existsSync(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))![1]) * 1024 : undefined;
}
