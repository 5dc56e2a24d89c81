import { fileURLToPath } from "node:url";
import { runProgram } from "../../src/cli/programs.js";
import { temporaryFolder } from "../../test/support/sandbox.js";
import type { Dataset } from "../dataset.js";
import type { Workload } from "../workloads/workload.js";
import type { Load, Loader, PeerTask } from "./loader.js";

const PEERS = { DuckDB: "./duckdb.js", ClickHouse: "./clickhouse.js" };

export type PeerName = keyof typeof PEERS;

export function peerLoaders(
  workload: Workload,
  { files: _files, ...dataset }: Dataset,
  names: PeerName[] = ["DuckDB", "ClickHouse"],
): Loader[] {
  const script = fileURLToPath(new URL("peer-process.js", import.meta.url));
  return names.map((name) => ({
    name,
    async load() {
      const task: PeerTask = { workload, dataset, folder: temporaryFolder() };
      const { stdout } = await runProgram(process.execPath, [script, PEERS[name], JSON.stringify(task)]);
      return JSON.parse(stdout) as Load;
    },
  }));
}
