import { mkdirSync, statSync } from "node:fs";
import { Session } from "chdb";
import { identifier, literal } from "../../src/engine/quoting.js";
import { timeField } from "../workloads/workload.js";
import { clickHouseStructure } from "./clickhouse-types.js";
import type { Peer, PeerTask } from "./loader.js";

export async function start({ workload, dataset, folder }: PeerTask): Promise<Peer> {
  const session = new Session(`${folder}/session`);
  session.query("SELECT 1");
  mkdirSync(`${folder}/rows`);
  const errors = `${folder}/errors.csv`;
  const time = identifier(timeField(workload));
  const source = [
    dataset.glob,
    dataset.typed ?? (dataset.format === "csv" ? "CSVWithNames" : "JSONEachRow"),
    ...(workload.inferred ? [] : [clickHouseStructure(workload)]),
  ];
  // It opens an error log for each input file, under an ever longer name, so many files have to go without one.
  // With errors allowed, parsing JSON in parallel aborts on a line that is cut short.
  const insert = `INSERT INTO FUNCTION file(${literal(`${folder}/rows/data.parquet`)}, Parquet)
    SELECT * EXCEPT (${time}), ${time} AS __time FROM file(${source.map(literal).join(", ")})
    SETTINGS input_format_allow_errors_ratio = 1, input_format_allow_errors_num = ${dataset.records},
      ${workload.files ? "" : `input_format_record_errors_file_path = ${literal(errors)},`}
      date_time_input_format = 'best_effort',
      input_format_parallel_parsing = ${dataset.format === "csv" ? 1 : 0},
      output_format_parquet_compression_method = 'snappy', output_format_parquet_write_bloom_filter = 0`;
  return {
    load: async () => session.query(insert),
    countKept: async () =>
      statSync(errors, { throwIfNoEntry: false })?.size
        ? Number(session.query(`SELECT count() FROM file(${literal(errors)}, CSV)`, "CSV"))
        : 0,
  };
}
