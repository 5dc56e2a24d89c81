import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Access, Gate } from "./gate.js";

/**
 * One process's way to the gate, on loopback. It answers the questions of preload.cjs, and is the proxy through which
 * that process reaches the test's own S3 server at `s3Endpoint`.
 */
export async function openDoor(gate: Gate, who: string, s3Endpoint?: string): Promise<string> {
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 3_600_000 }, (asked, reply) => {
    const answering = asked.headers["x-file-access"] ? answer : forward;
    answering(asked, reply).catch(() => reply.destroy());
  });

  async function answer(asked: IncomingMessage, reply: ServerResponse) {
    const access = Object.fromEntries(new URLSearchParams(asked.url!.slice(2))) as unknown as Access;
    reply.setHeader("x-verdict", await gate.judge({ ...access, who })).end();
  }

  async function forward(asked: IncomingMessage, reply: ServerResponse) {
    const { method, headers, url: path } = asked;
    const key = /\/(projects\/[^?]*)/.exec(path!)?.[1] ?? "";
    const action = actionOf(asked);
    const pass = async (moment: Access["moment"]) => {
      if ((await gate.judge({ who, action, key, moment })) !== "go") throw new Error("The connection is dropped.");
    };
    // Taken whole, so that a request can still arrive after its sender has died.
    const body = await buffer(asked);
    await pass("before");
    const sent = request(s3Endpoint!, { method, path, headers, agent: false }).end(body);
    const [stored] = (await once(sent, "response")) as [IncomingMessage];
    sent.on("error", () => {});
    if (action !== "read") await pass("after");
    const { connection: _, ...kept } = stored.headers;
    await pipeline(stored, reply.writeHead(stored.statusCode!, kept));
  }

  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function actionOf({ method, headers }: IncomingMessage): Access["action"] {
  if (method === "GET" || method === "HEAD") return "read";
  if (method === "DELETE") return "remove";
  return headers["if-none-match"] ? "create" : "write";
}
