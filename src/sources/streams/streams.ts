import type { Connection, ConnectionOf } from "../../catalog/connections.js";
import { namedConnection } from "../connections.js";
import type { SourceContext } from "../source.js";
import { KAFKA } from "./kafka/kafka.js";
import { PUSH } from "./push.js";
import type { Stream, StreamSource } from "./stream.js";

const STREAM_SOURCES = {
  confluent: KAFKA,
  kafka: KAFKA,
  push_streaming: PUSH,
} satisfies { [Type in Connection["type"]]?: StreamSource<ConnectionOf<Type>> };

type StreamType = keyof typeof STREAM_SOURCES;
export type StreamConnection = ConnectionOf<StreamType>;

/** Throws a 400 unless a stream can read from a connection of this name. */
export function streamConnection(context: SourceContext, name: string): Promise<StreamConnection> {
  return namedConnection(context, name, Object.keys(STREAM_SOURCES) as StreamType[], "source.connectionName");
}

export function isExclusive({ type }: Connection): boolean {
  return type in STREAM_SOURCES && STREAM_SOURCES[type as StreamType].exclusive === true;
}

/** Lends `use` the stream of a connection as it is now. Aborting `signal` closes it, which ends any wait for it. */
export async function withStream<T>(
  context: SourceContext,
  connectionName: string,
  signal: AbortSignal,
  use: (stream: Stream, family: string) => Promise<T>,
): Promise<T> {
  const connection = await streamConnection(context, connectionName);
  const source = STREAM_SOURCES[connection.type] as StreamSource<StreamConnection>;
  const stream = await source.open(context.stores, connection);
  const close = (): void => stream.close();
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    return await use(stream, source.family);
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}
