import type * as DuckDB from "@duckdb/node-api";
import type { DuckDBConnection, DuckDBInstance, DuckDBPreparedStatement, DuckDBResultReader } from "@duckdb/node-api";

export interface EngineSettings {
  /** Where DuckDB spills what does not fit in `memoryLimit`. */
  spillFolder: string;
  /** All cores, unless given. */
  threads?: number;
  memoryLimit?: string;
}

/** Loading DuckDB takes a fifth of a second, and a process that only takes jobs never needs it. */
const loadDuckDB = (): Promise<typeof DuckDB> => import("@duckdb/node-api");

/** DuckDB forgets an interrupt that comes just before a statement starts, so it is repeated. */
const INTERRUPT_EVERY_MS = 50;

type Prepared = [DuckDBConnection, DuckDBPreparedStatement];

/** One in-memory DuckDB, started on first use, whose results do not depend on the host's time zone or network. */
export class Engine {
  #instance: Promise<DuckDBInstance> | undefined;
  #prepared = new Map<string, Prepared[]>();
  #uses = new Set<Promise<unknown>>();
  #interrupts = new Set<() => void>();
  #halted = false;

  constructor(readonly settings: EngineSettings) {}

  /** Lends a connection of its own to `use`. Aborting `signal` interrupts whatever runs on it. */
  withConnection<T>(use: (connection: DuckDBConnection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#unlessHalted(async () => {
      const connection = await this.#connect();
      let repeating: NodeJS.Timeout | undefined;
      const interrupt = (): void => {
        connection.interrupt();
        repeating ??= setInterval(interrupt, INTERRUPT_EVERY_MS);
      };
      this.#interrupts.add(interrupt);
      signal?.addEventListener("abort", interrupt);
      try {
        signal?.throwIfAborted();
        if (this.#halted) interrupt();
        return await use(connection);
      } catch (error) {
        signal?.throwIfAborted();
        throw error;
      } finally {
        this.#interrupts.delete(interrupt);
        signal?.removeEventListener("abort", interrupt);
        clearInterval(repeating);
        connection.closeSync();
      }
    });
  }

  /**
   * Runs one of a small, fixed set of queries, with `texts` as `$1`. Each is planned only once, since planning is most
   * of what it costs.
   */
  runOften(sql: string, texts: string[]): Promise<DuckDBResultReader> {
    return this.#unlessHalted(async () => {
      const { LIST, listValue, VARCHAR } = await loadDuckDB();
      const idle = this.#prepared.get(sql) ?? [];
      this.#prepared.set(sql, idle);
      const [connection, statement] = idle.pop() ?? (await this.#prepare(sql));
      try {
        statement.bind([listValue(texts)], [LIST(VARCHAR)]);
        return await statement.runAndReadAll();
      } finally {
        idle.push([connection, statement]);
      }
    });
  }

  /**
   * Readies the thread to be ended, which in the middle of a DuckDB call would abort the whole process. No caller gets
   * an answer from now on, so none can take the interruption for a fault of its job.
   */
  async halt(): Promise<void> {
    this.#halted = true;
    for (const interrupt of this.#interrupts) interrupt();
    await Promise.allSettled(this.#uses);
  }

  async #unlessHalted<T>(start: () => Promise<T>): Promise<T> {
    if (this.#halted) return new Promise(() => {});
    const use = start();
    this.#uses.add(use);
    await Promise.allSettled([use]);
    this.#uses.delete(use);
    return this.#halted ? new Promise(() => {}) : use;
  }

  async #connect(): Promise<DuckDBConnection> {
    return (await (this.#instance ??= this.#start())).connect();
  }

  async #prepare(sql: string): Promise<Prepared> {
    const connection = await this.#connect();
    return [connection, await connection.prepare(sql)];
  }

  async close(): Promise<void> {
    for (const [connection] of [...this.#prepared.values()].flat()) connection.closeSync();
    this.#prepared.clear();
    (await this.#instance)?.closeSync();
    this.#instance = undefined;
  }

  async #start(): Promise<DuckDBInstance> {
    const { spillFolder, threads, memoryLimit } = this.settings;
    const duckdb = await loadDuckDB();
    const instance = await duckdb.DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      enable_external_file_cache: "false",
      // It lifts a part that occurs twice out of TRY(...), where one bad value then fails the whole statement.
      disabled_optimizers: "common_subexpressions",
      temp_directory: spillFolder,
      ...(threads ? { threads: String(threads) } : {}),
      ...(memoryLimit ? { memory_limit: memoryLimit } : {}),
    });
    const connection = await instance.connect();
    await connection.run("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
    connection.closeSync();
    return instance;
  }
}
