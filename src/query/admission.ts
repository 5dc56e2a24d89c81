import type { DuckDBConnection } from "@duckdb/node-api";
import pLimit from "p-limit";
import { RequestError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import type { Engine } from "../engine/engine.js";

// A DuckDB call holds one of libuv's threads until it returns. Files and DNS need those too, so one is always left over.
// Turns are taken call by call, so a client that reads slowly holds none.
const turns = pLimit(Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1));
let open = 0;

/** Runs one DuckDB call when a thread is free. */
export type InTurn = <T>(call: () => Promise<T>) => Promise<T>;

/** Lends a connection to one query, unless too many are open already. */
export async function admit<T>(
  engine: Engine,
  signal: AbortSignal,
  use: (connection: DuckDBConnection, inTurn: InTurn) => Promise<T>,
): Promise<T> {
  if (open >= LIMITS.openQueries)
    throw new RequestError("TooManyRequests", `${open} queries are running or waiting. Try again shortly.`);
  open++;
  try {
    return await engine.withConnection(
      (connection) => use(connection, (call) => turns(() => unlessAborted(signal, call))),
      signal,
    );
  } finally {
    open--;
  }
}

async function unlessAborted<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const result = await call();
  signal.throwIfAborted();
  return result;
}
