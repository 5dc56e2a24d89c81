import assert from "node:assert";
import { Agent, request } from "node:http";
import type { Service } from "../test/support/service.js";

/** Calls a service at the least cost to the caller, which shares its cores. It gives the text of a success. */
export function plainHttp(
  { url, adminKey }: Service,
  project = "default",
): (path: string, body?: object) => Promise<string> {
  const agent = new Agent({ keepAlive: true });
  const headers = { authorization: `Bearer ${adminKey}`, "content-type": "application/json" };
  return async (path, body) => {
    const [status, text] = await new Promise<[number, string]>((resolve, reject) => {
      const options = { agent, headers, method: body ? "POST" : "GET" };
      const sent = request(`${url}/v1/projects/${project}${path}`, options, (reply) => {
        let received = "";
        reply.setEncoding("utf8").on("data", (chunk: string) => (received += chunk));
        reply.on("end", () => resolve([reply.statusCode!, received]));
      });
      sent.on("error", reject).end(JSON.stringify(body));
    });
    assert(status < 300, text);
    return text;
  };
}
