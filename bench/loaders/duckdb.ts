import { DuckDBInstance } from "@duckdb/node-api";
import { identifier, literal } from "../../src/engine/quoting.js";
import { engineType } from "../../src/engine/types.js";
import { timeField } from "../workloads/workload.js";
import type { Peer, PeerTask } from "./loader.js";

/** The quickest settings whose files Spark still reads. */
const WRITE =
  "FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 2048";

export async function start({ workload, dataset, folder }: PeerTask): Promise<Peer> {
  const instance = await DuckDBInstance.create(":memory:", { preserve_insertion_order: "false" });
  const connection = await instance.connect();
  const isCsv = dataset.format === "csv" && !dataset.typed;
  const columns = workload.fields.map(({ name, type }) => `${literal(name)}: ${literal(engineType(type))}`);
  const options = [
    literal(dataset.glob),
    // Its JSON reader has no way to keep what it skips.
    isCsv ? "header = true, store_rejects = true" : "format = 'newline_delimited', ignore_errors = true",
    ...(workload.inferred ? [] : [`auto_detect = false, columns = {${columns.join(", ")}}`]),
  ];
  const source = dataset.typed
    ? `read_parquet(${literal(dataset.glob)})`
    : `${isCsv ? "read_csv" : "read_json"}(${options.join(", ")})`;
  const select = `SELECT * RENAME (${identifier(timeField(workload))} AS __time) FROM ${source}`;
  return {
    async load() {
      await connection.run(`COPY (${select}) TO ${literal(`${folder}/rows`)} (${WRITE})`);
      if (isCsv) await connection.run(`COPY reject_errors TO ${literal(`${folder}/rejects.parquet`)}`);
    },
    async countKept() {
      if (!isCsv) return 0;
      const count = await connection.runAndReadAll("SELECT count(DISTINCT (file_id, line)) FROM reject_errors");
      return Number(count.value(0, 0));
    },
  };
}
