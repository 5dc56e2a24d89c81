import type * as Kafka from "@platformatic/kafka";
import type { ConnectionOf } from "../../../catalog/connections.js";
import { Outage } from "../../../contract/errors.js";
import { loadUnzstdSync } from "../../../formats/compression/zstd.js";

export type KafkaConnection = ConnectionOf<"kafka" | "confluent">;
export type Library = typeof Kafka;

const REQUEST_TIMEOUT_MS = 15_000;
const MOST_BATCH_BYTES = 256 * 1024 * 1024;

/** The client takes a while to load. It needs two things that Node 20 lacks: a function of promises, and zstd. */
export async function loadKafka(): Promise<Library> {
  (Promise as { withResolvers?: unknown }).withResolvers ??= () => {
    let settle: object | undefined;
    const promise = new Promise((resolve, reject) => (settle = { resolve, reject }));
    return { promise, ...settle };
  };
  const [kafka, unzstd] = await Promise.all([import("@platformatic/kafka"), loadUnzstdSync()]);
  Object.assign(kafka.compressionsAlgorithms.zstd, {
    decompressSync: (batch: Buffer) => unzstd(batch, MOST_BATCH_BYTES),
  });
  return kafka;
}

/** No client retries: a job tries again by itself, and shows the reason meanwhile. */
export function clientOptions({ bootstrapServers, secrets, ssl = {} }: KafkaConnection): Kafka.BaseOptions {
  const { truststore, keystore, enabled = Boolean(secrets ?? truststore ?? keystore) } = ssl;
  return {
    clientId: "tallyhouse",
    bootstrapBrokers: bootstrapServers.split(",").map((server) => server.trim()),
    retries: 0,
    requestTimeout: REQUEST_TIMEOUT_MS,
    tls: enabled ? { ca: truststore?.certificates, cert: keystore?.certificates, key: keystore?.key } : undefined,
    sasl: secrets && {
      mechanism: secrets.type === "sasl_scram" ? secrets.mechanism : "PLAIN",
      username: secrets.username,
      password: secrets.password,
    },
  };
}

/** The client nests what went wrong several errors deep. These are all of them, the outermost first. */
export function causesOf(error: unknown): (Error & { apiId?: string; code?: string })[] {
  if (!(error instanceof Error)) return [];
  return [error, ...[(error as AggregateError).errors?.[0], error.cause].flatMap(causesOf)];
}

/** Whatever keeps a request from its answer is waited out: a login or a topic may be mended, as a broker may come back. */
export function kafkaOutage({ name, bootstrapServers, secrets }: KafkaConnection, error: unknown): Outage {
  if (error instanceof Outage) return error;
  const causes = causesOf(error);
  const reason = causes.at(-1)?.message.trim().replace(/\.?$/, ".");
  const kafka = `Kafka at ${bootstrapServers} (connection "${name}")`;
  if (causes.some(({ code }) => code === "PLT_KFK_AUTHENTICATION"))
    return new Outage(`${kafka} refused the login. Check the connection's secrets. ${reason}`);
  if (causes.some(({ apiId }) => apiId !== undefined)) return new Outage(`${kafka} answered: ${reason}`);
  const isSetting = causes.some(({ message }) => /closed|TLS|SSL|certificate/i.test(message));
  const advice = isSetting ? ` If it is up, check the connection's ssl${secrets ? "" : " and secrets"}.` : "";
  return new Outage(`${kafka} cannot be reached: ${reason}${advice}`);
}
