import { linesOf } from "tallyhouse/client/lines";
import { parseTrustedJson } from "tallyhouse/contract/json";
import type { Call } from "../session/requests";

const MOST_ROWS = 1000;

export interface Answer {
  names: string[];
  rows: unknown[][];
  /** The query has more rows than were read. */
  isCut: boolean;
  elapsedMs: number;
}

/** Reads a query's first rows and then hangs up, which stops it: a query without a limit cannot flood the page. */
export async function runQuery({ api, path, signal }: Call, query: string): Promise<Answer> {
  const started = performance.now();
  const { response } = await api.POST("/v1/projects/{projectId}/query/sql", {
    params: { path },
    body: { query, resultFormat: "arrayLines", header: true },
    parseAs: "stream",
    signal,
  });
  const lines = await firstLines(response.body!, MOST_ROWS + 2);
  const [names = [], ...rows] = lines.map((line) => parseTrustedJson(line) as unknown[]);
  const elapsedMs = performance.now() - started;
  return { names: names as string[], rows: rows.slice(0, MOST_ROWS), isCut: rows.length > MOST_ROWS, elapsedMs };
}

async function firstLines(body: ReadableStream<Uint8Array>, count: number): Promise<string[]> {
  const first: string[] = [];
  try {
    for await (const lines of linesOf(body)) if (first.push(...lines.slice(0, count - first.length)) === count) break;
  } catch {
    throw new Error("The query failed after it had begun to answer. Run it with a LIMIT to see why.");
  }
  return first;
}
