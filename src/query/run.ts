import { once } from "node:events";
import { PassThrough } from "node:stream";
import type { DuckDBConnection } from "@duckdb/node-api";
import type { Stores } from "../catalog/stores.js";
import { badArgument, RequestError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import type { Schemas } from "../contract/schemas.js";
import { literal } from "../engine/quoting.js";
import { stringsOf } from "../engine/strings.js";
import { compileQuery, withScans, type CompiledQuery } from "../sql/compile-query.js";
import { explainFailure } from "../sql/engine-errors.js";
import type { Scan } from "../sql/select/relation.js";
import type { TimeRange } from "../tables/stats.js";
import { admit, type InTurn } from "./admission.js";
import { projectCatalog, type Authorize, type Lender } from "./catalog.js";
import { FORMATS, type ResultFormat } from "./formats.js";
import type { SystemTables } from "./system-tables.js";

export interface QueryOptions {
  authorize: Authorize;
  systemTables?: SystemTables;
  /** Aborts when the client leaves. */
  signal: AbortSignal;
  seconds?: number;
}

interface Session {
  connection: DuckDBConnection;
  inTurn: InTurn;
  /** Resolves when the reader has room for more. */
  write(bytes: Buffer): Promise<void>;
}

// Nothing is sent until there is this much, so most failures still get a proper error reply.
const PIECE_BYTES = 256 * 1024;

/** Compiles a query, and runs it as its chunks are read. */
export async function runQuery(
  stores: Stores,
  project: string,
  request: Schemas["QueryRequest"],
  { authorize, systemTables, signal, seconds = LIMITS.querySeconds }: QueryOptions,
): Promise<{ contentType: string; chunks: AsyncIterable<Buffer> }> {
  const query = await compileQuery(request.query, projectCatalog(stores, project, authorize, systemTables), {
    parameters: request.parameters,
  }).catch(locate);
  const format = FORMATS[request.resultFormat ?? "object"];
  const chunks = produce(signal, seconds, (write, stop) =>
    admit(stores.engine, stop, (connection, inTurn) =>
      answer(query, format, request.header ?? false, { connection, inTurn, write }),
    ),
  );
  return { contentType: format.contentType, chunks };
}

function locate(error: unknown): never {
  const ours = error instanceof RequestError && error.code === "BadArgument" && !error.target;
  throw ours ? badArgument({ message: error.message, target: "query" }) : error;
}

/** `work` runs apart from the reader, so the time limit frees what it holds even if the reader has stalled. */
async function* produce(
  signal: AbortSignal,
  seconds: number,
  work: (write: Session["write"], stop: AbortSignal) => Promise<void>,
): AsyncIterable<Buffer> {
  const ending = new AbortController();
  const stop = AbortSignal.any([signal, ending.signal]);
  const late = badArgument({
    message: `The query did not finish within ${seconds} seconds. Narrow it with WHERE or LIMIT.`,
    target: "query",
  });
  const timer = setTimeout(() => ending.abort(late), seconds * 1000);
  const output = new PassThrough();
  const write = async (bytes: Buffer): Promise<void> => {
    if (!output.write(bytes)) await once(output, "drain", { signal: stop });
  };
  work(write, stop).then(
    () => output.end(),
    (error: unknown) => output.destroy(explainFailure(error) as Error),
  );
  try {
    yield* output;
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}

async function answer(
  { sql, columns, scans }: CompiledQuery<Lender>,
  format: ResultFormat,
  header: boolean,
  session: Session,
): Promise<void> {
  const { connection, inTurn, write } = session;
  const values = columns.map((column, i) => ({ ...column, sql: `c${i}` }));
  const pending: Buffer[] = [];
  let [pendingBytes, rows] = [0, 0];
  const copy = async (row: string, from = ""): Promise<void> => {
    const result = await inTurn(() => connection.stream(`SELECT concat(${literal(format.between)}, ${row})${from}`));
    for (let chunk; (chunk = await inTurn(() => result.fetchChunk()))?.rowCount; rows += chunk.rowCount) {
      const bytes = Buffer.concat(stringsOf(chunk, 0));
      pending.push(...(rows ? [bytes] : [Buffer.from(format.open), bytes.subarray(format.between.length)]));
      if ((pendingBytes += bytes.length) < PIECE_BYTES) continue;
      await write(Buffer.concat(pending.splice(0)));
      pendingBytes = 0;
    }
  };
  if (header) await copy(format.row(format.header(columns)));
  await lendAll(scans, session, (relations) => copy(format.row(values), ` FROM (${withScans(sql, scans, relations)})`));
  await write(Buffer.concat([...pending, Buffer.from(rows ? format.close : format.empty)]));
}

async function lendAll(
  [scan, ...rest]: Scan<Lender>[],
  session: Session,
  use: (relations: string[]) => Promise<void>,
): Promise<void> {
  if (!scan) return use([]);
  return scan.source(await timeRangeOf(scan, session), (relation) =>
    lendAll(rest, session, (others) => use([relation, ...others])),
  );
}

async function timeRangeOf({ lower, upper }: Scan, { connection, inTurn }: Session): Promise<TimeRange> {
  if (lower.length + upper.length === 0) return {};
  const tightest = (pick: string, limits: string[]): string =>
    `epoch_ms(${pick}(${["CAST(NULL AS TIMESTAMP)", ...limits].join(", ")}))`;
  // With room to spare, since epoch_ms rounds and the range leaves out its end.
  const reader = await inTurn(() =>
    connection.runAndReadAll(`SELECT ${tightest("greatest", lower)} - 1, ${tightest("least", upper)} + 2`),
  );
  const [from, to] = reader.getRows()[0]!.map((millis) => (millis === null ? undefined : Number(millis)));
  return { from, to };
}
