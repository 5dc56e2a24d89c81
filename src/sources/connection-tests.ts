import { opendir } from "node:fs/promises";
import type { Connection, ConnectionOf } from "../catalog/connections.js";
import { resolveFolder } from "../catalog/local-roots.js";
import type { Stores } from "../catalog/stores.js";
import { badArgument, Outage } from "../contract/errors.js";
import { withMqtt } from "./mqtt.js";
import { testRegistry } from "./registry.js";
import { Bucket } from "./s3/bucket.js";
import { testKafka } from "./streams/kafka/kafka.js";

/** Resolves if the connection works. Otherwise throws an `Outage` or a `RequestError` that gives the cause. */
type ConnectionTest<Tested> = (stores: Stores, connection: Tested, signal: AbortSignal) => Promise<void>;

const TESTS: { [Type in Connection["type"]]: ConnectionTest<ConnectionOf<Type>> } = {
  confluent: (_, connection) => testKafka(connection),
  confluent_schema_registry: (_, connection) => testRegistry(connection),
  directory: testDirectory,
  kafka: (_, connection) => testKafka(connection),
  mqtt: (_, connection, signal) => withMqtt(connection, signal, async () => {}),
  // Pushed events wait in the service's own Redis, from which the connection has just been read.
  push_streaming: async () => {},
  s3: (_, connection, signal) => new Bucket(connection).test(signal),
};

export async function testConnection(stores: Stores, connection: Connection, signal: AbortSignal): Promise<void> {
  const test = TESTS[connection.type] as ConnectionTest<Connection>;
  await test(stores, connection, signal).catch((error: unknown) => {
    // That the other side is away is this request's answer, not an outage of ours.
    throw error instanceof Outage ? badArgument({ message: error.message }) : error;
  });
}

async function testDirectory({ settings }: Stores, { path }: ConnectionOf<"directory">): Promise<void> {
  const folder = await opendir(await resolveFolder(settings, path)).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "ENOENT" ? "does not exist" : code === "ENOTDIR" ? "is a file" : `cannot be read (${code})`;
    throw badArgument({ message: `"${path}" ${cause}.`, target: "path" });
  });
  await folder.close();
}
