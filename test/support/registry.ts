import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

interface Schema {
  schema: string;
  schemaType?: "PROTOBUF" | "JSON";
  references?: { name: string; subject: string; version: number }[];
}

/** A schema registry that gives the replies which Confluent documents, or, while `fault` is set, a wrong one or none. */
export async function startRegistry(login = "ann:secret") {
  const byPath = new Map<string, object>([["/subjects", []]]);
  const registry = {
    url: "",
    fault: undefined as number | "silence" | undefined,
    add(id: number, schema: Schema, subject = `subject-${id}`): void {
      byPath.set(`/schemas/ids/${id}`, schema);
      byPath.set(`/subjects/${encodeURIComponent(subject)}/versions/1`, { subject, version: 1, id, ...schema });
    },
    close: () => server.close().closeAllConnections(),
  };

  function answer(path: string, authorization: string | undefined): [number, object | string] {
    if (typeof registry.fault === "number") return [registry.fault, "<html>A proxy's page</html>"];
    if (authorization !== `Basic ${btoa(login)}`) return [401, { error_code: 401, message: "Unauthorized" }];
    const found = byPath.get(path);
    return found
      ? [200, found]
      : [404, { error_code: path.startsWith("/schemas") ? 40403 : 40401, message: "Not found" }];
  }
  const server = createServer(({ url, headers }, response) => {
    if (registry.fault === "silence") return;
    const [status, body] = answer(url!.split("?")[0]!, headers.authorization);
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  registry.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return registry;
}

/** A payload in Confluent's framing. */
export function framed(id: number, ...parts: Uint8Array[]): Buffer {
  const header = Buffer.alloc(5);
  header.writeInt32BE(id, 1);
  return Buffer.concat([header, ...parts]);
}
