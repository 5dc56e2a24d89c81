import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { COMPRESSORS, clickHouseFile, parquetOf } from "../../test/support/files.js";
import { prepareDataset, type Dataset } from "../dataset.js";
import { clickHouseStructure } from "../loaders/clickhouse-types.js";
import type { PeerName } from "../loaders/peers.js";
import type { Workload } from "../workloads/workload.js";
import { compareLoads } from "./load.js";
import type { Benchmark } from "./suite.js";

const SMALL_RECORDS = 1000;

interface Kind {
  typed?: Dataset["typed"];
  /** Those that can read it. */
  peers: PeerName[];
  make(csv: string, workload: Workload): Promise<Buffer>;
}

const byClickHouse = (typed: "ORC" | "Avro", settings: string): Kind => ({
  typed,
  peers: ["ClickHouse"],
  make: (csv, workload) =>
    clickHouseFile(
      `SELECT * FROM file('${csv}', CSVWithNames, $$${clickHouseStructure(workload)}$$)`,
      typed,
      `date_time_input_format = 'best_effort', ${settings}`,
    ),
});

const compressed = (extension: string, ...peers: PeerName[]): Kind => ({
  peers,
  make: async (csv) => COMPRESSORS[extension]!(await readFile(csv)),
});

/** By extension. Neither peer reads zip, bzip2 or framed Snappy. */
const KINDS: Record<string, Kind> = {
  parquet: {
    typed: "Parquet",
    peers: ["DuckDB", "ClickHouse"],
    make: (csv) => parquetOf(`FROM read_csv('${csv}')`),
  },
  orc: byClickHouse("ORC", "output_format_orc_compression_method = 'zlib'"),
  avro: byClickHouse("Avro", "output_format_avro_codec = 'snappy', output_format_avro_string_column_pattern = '.'"),
  "csv.gz": compressed("gz", "DuckDB", "ClickHouse"),
  "csv.zst": compressed("zst", "DuckDB", "ClickHouse"),
  "csv.xz": compressed("xz", "ClickHouse"),
  "csv.zip": compressed("zip"),
  "csv.bz2": compressed("bz2"),
  "csv.sz": compressed("sz"),
};

/** One file of a workload with no bad records, in each binary format and each compression, small and large. */
export function formatBenchmarks(workload: Workload): Benchmark[] {
  return Object.entries(KINDS).flatMap(([extension, kind]) =>
    ["small", "large"].map((size): Benchmark => ({
      name: `formats/${extension}/${size}`,
      async run(options) {
        const records = size === "small" ? SMALL_RECORDS : (options.records ?? workload.records);
        const csv = await prepareDataset(workload, "csv", records);
        const file = csv.files[0]!.replace(/csv$/, extension);
        if (!existsSync(file)) {
          await writeFile(`${file}.part`, await kind.make(csv.files[0]!, workload));
          await rename(`${file}.part`, file);
        }
        return compareLoads(workload, { ...csv, typed: kind.typed, files: [file], glob: file }, options, kind.peers);
      },
    })),
  );
}
