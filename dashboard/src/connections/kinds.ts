import type { Schemas } from "tallyhouse/client/client";

export type Connection = Schemas["ConnectionView"];
export type SecretsType = Exclude<Schemas["SecretsPatch"]["type"], "none">;

type TextSetting =
  "bootstrapServers" | "topicName" | "urls" | "bucket" | "prefix" | "region" | "awsEndpoint" | "path" | "url";

export interface Setting {
  name: TextSetting;
  label: string;
  example: string;
  optional?: boolean;
}

interface Kind {
  label: string;
  settings: Setting[];
  secrets: SecretsType[];
}

const KAFKA: Omit<Kind, "label"> = {
  settings: [
    { name: "bootstrapServers", label: "Brokers", example: "kafka.example.com:9092" },
    { name: "topicName", label: "Topic", example: "orders" },
  ],
  secrets: ["sasl_plain", "sasl_scram"],
};

export const KINDS: Record<Connection["type"], Kind> = {
  push_streaming: { label: "Pushed events", settings: [], secrets: [] },
  kafka: { label: "Kafka", ...KAFKA },
  confluent: { label: "Confluent Cloud", ...KAFKA },
  confluent_schema_registry: {
    label: "Schema registry",
    settings: [{ name: "urls", label: "URLs, separated by commas", example: "https://registry.example.com" }],
    secrets: ["basic"],
  },
  s3: {
    label: "S3",
    settings: [
      { name: "bucket", label: "Bucket", example: "exports" },
      { name: "prefix", label: "Prefix", example: "orders/", optional: true },
      { name: "region", label: "Region", example: "eu-west-1", optional: true },
      { name: "awsEndpoint", label: "Endpoint", example: "Amazon S3", optional: true },
    ],
    secrets: ["access_key"],
  },
  directory: { label: "Folder", settings: [{ name: "path", label: "Path", example: "/srv/exports" }], secrets: [] },
  mqtt: {
    label: "MQTT",
    settings: [{ name: "url", label: "URL", example: "mqtts://mqtt.example.com" }],
    secrets: ["basic"],
  },
};

export function isKafka(type: Connection["type"]): boolean {
  return type === "kafka" || type === "confluent";
}

/** Where a connection leads, in one line. */
export function addressOf(connection: Connection): string {
  const values = KINDS[connection.type].settings.flatMap(({ name }) => connection[name] || []);
  return connection.endpointUrl ?? values.join(" · ");
}

/** A job's source for reading a connection, if it is one that holds records. */
export function sourceOf({ type, name: connectionName }: Connection): Schemas["Source"] | undefined {
  if (type === "s3" || type === "directory") return { type, connectionName, pattern: "**/*" };
  if (type !== "push_streaming" && !isKafka(type)) return undefined;
  return { type: "connection", connectionName, formatSettings: { format: "nd-json" } };
}
