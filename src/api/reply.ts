import { hash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { stringifyJson } from "../contract/json.js";

type Headers = Record<string, string>;
type Chunks = AsyncIterable<string | Uint8Array>;

/** What a handler returns when a JSON body alone does not say enough. */
export class Reply<Body = never> {
  constructor(readonly parts: { status?: number; headers?: Headers; body?: Body; chunks?: Chunks }) {}
}

/** A reply that is ready to send, or to keep for a repeat. */
export interface Written {
  status: number;
  headers: Headers;
  text?: string;
}

export function created<Body>(body: Body, location: string): Reply<Body> {
  return new Reply({ status: 201, headers: { Location: location }, body });
}

/**
 * A body of any size. An error before the first chunk is an ordinary error reply; a later one cuts the connection, so
 * that a partial body is never taken for a whole one.
 */
export function streamed(contentType: string, chunks: Chunks, headers: Headers = {}): Reply {
  return new Reply({ headers: { "Content-Type": contentType, ...headers }, chunks });
}

/** The path of something in a project. */
export function projectPath(project: string, ...steps: string[]): string {
  return `/v1/projects/${[project, ...steps].map(encodeURIComponent).join("/")}`;
}

export function writeJson(status: number, body: unknown, headers: Headers = {}): Written {
  if (body === undefined) return { status, headers };
  const text = stringifyJson(body);
  return { status, headers: { "Content-Type": "application/json; charset=utf-8", ...headers }, text };
}

/** Tags a reply with a digest of its body, and leaves the body out if the client already has it. */
export function unlessUnchanged(reply: Written, ifNoneMatch: string | undefined): Written {
  const tag = `"${hash("sha1", reply.text ?? "", "base64url")}"`;
  const headers = { ETag: tag, "Cache-Control": "private, no-cache" };
  if (ifNoneMatch === "*" || ifNoneMatch?.includes(tag)) return { status: 304, headers };
  return { ...reply, headers: { ...reply.headers, ...headers } };
}

export function send(response: ServerResponse, { status, headers, text }: Written): void {
  if (text !== undefined) response.setHeader("Content-Length", Buffer.byteLength(text));
  response.writeHead(status, headers).end(text);
}

export async function sendChunks(response: ServerResponse, headers: Headers, chunks: Chunks): Promise<void> {
  const iterator = chunks[Symbol.asyncIterator]();
  try {
    const first = await iterator.next();
    response.writeHead(200, headers);
    if (!first.done) response.write(first.value);
    await pipeline({ [Symbol.asyncIterator]: () => iterator }, response);
  } finally {
    // If the client had already left, nothing has told the producer to let go of what it holds.
    await iterator.return?.();
  }
}
