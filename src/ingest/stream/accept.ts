import { findConnection, type Connection } from "../../catalog/connections.js";
import { badArgument } from "../../contract/errors.js";
import type { FormatSettings } from "../../formats/format.js";
import { codecFor, isBinary, PAYLOAD_FORMAT_NAMES } from "../../formats/messages/codecs.js";
import { registryNamed, schemaFinder } from "../../sources/registry.js";
import type { SourceContext } from "../../sources/source.js";
import type { KafkaConnection } from "../../sources/streams/kafka/client.js";
import { subscribed } from "../../sources/streams/kafka/cluster.js";
import { streamConnection, type StreamConnection } from "../../sources/streams/streams.js";
import { readPeriod } from "../../sql/time/periods.js";
import { readIntervals } from "../../tables/intervals.js";
import { checkFormat, checkLoadSpec } from "../spec/check.js";
import { Problems } from "../spec/problems.js";
import { findTarget, type Target } from "../spec/target.js";
import { messageSettings, type StreamSpec } from "./spec.js";

const FORMAT_PATH = "source.formatSettings";

/** Throws a 400 with all that is wrong with a streaming spec, as far as that can be known without reading a message. */
export async function checkStream(
  context: SourceContext,
  spec: StreamSpec,
): Promise<{ target: Target; connection: StreamConnection }> {
  const problems = new Problems();
  const target = await problems.atAsync("target.tableName", () =>
    findTarget(context.stores, context.project, spec.target.tableName, spec),
  );
  const connection = await problems.atAsync("source.connectionName", () =>
    streamConnection(context, spec.source.connectionName),
  );
  problems.at("target.intervals", () => readIntervals(spec.target.intervals));
  for (const name of ["lateMessageRejectionPeriod", "earlyMessageRejectionPeriod"] as const)
    problems.at(name, () => spec[name] !== undefined && readPeriod(spec[name]));
  const settings = messageSettings(spec);
  if (connection?.type === "push_streaming") checkPushedFormat(settings, problems);
  else if (connection) await checkNoLoop(context, spec, connection, problems);
  await checkMessageFormat(context, settings, problems);
  if (target) problems.at("mappings", () => checkLoadSpec(spec, target.definition));
  problems.throwIfAny();
  return { target: target!, connection: connection! };
}

/** A job's offsets are those of its topic, so a new spec may reach that topic in another way, but no other. */
export async function requireSameTopic(
  context: SourceContext,
  connectionName: string,
  spec: StreamSpec,
): Promise<void> {
  const topicOf = (connection: Connection): string =>
    "topicName" in connection ? `topic "${connection.topicName}"` : `connection "${connection.name}"`;
  const before = await findConnection(context.stores, context.project, connectionName);
  if (before && topicOf(before) !== topicOf(await streamConnection(context, spec.source.connectionName)))
    throw badArgument({ target: "source.connectionName", message: `A job keeps its ${topicOf(before)}.` });
}

/** The settings that each say how to read one payload, by their paths in the spec. */
function payloadSettings(settings: FormatSettings): [path: string, settings: FormatSettings][] {
  if (settings.format !== "kafka") return [[FORMAT_PATH, settings]];
  return (["valueFormat", "keyFormat"] as const).flatMap((name) =>
    settings[name] ? [[`${FORMAT_PATH}.${name}`, settings[name]]] : [],
  );
}

export async function checkMessageFormat(
  context: SourceContext,
  all: FormatSettings,
  problems: Problems,
): Promise<void> {
  if (all.headerFormat) checkFormat({ encoding: all.headerFormat.encoding }, problems, `${FORMAT_PATH}.headerFormat`);
  for (const [path, settings] of payloadSettings(all)) {
    const { format = "nd-json", parseSchemaProvider: provider } = settings;
    if (path !== FORMAT_PATH) checkFormat(settings, problems, path);
    if (settings.compressionFormat)
      problems.add(
        `${path}.compressionFormat`,
        "Messages cannot have one. Compression by Kafka or HTTP needs no setting.",
      );
    if (format === "csv" && settings.columns?.length === 0)
      problems.add(`${path}.columns`, "Messages have no header, so list their fields here or in source.inputSchema.");
    if (!PAYLOAD_FORMAT_NAMES.includes(format)) {
      problems.add(
        path,
        `A message cannot have the format "${format}". Use one of ${PAYLOAD_FORMAT_NAMES.join(", ")}.`,
      );
    } else if (isBinary(settings) && provider?.type === "connection") {
      const at = `${path}.parseSchemaProvider.connectionName`;
      await problems.atAsync(at, () => registryNamed(context, provider.connectionName, at));
    } else await problems.atAsync(`${path}.parseSchemaProvider`, () => codecFor(settings, schemaFinder(context)));
  }
}

/** A stream that read its own rejects would reject them again, for ever. */
async function checkNoLoop(
  { stores, project }: SourceContext,
  spec: StreamSpec,
  source: KafkaConnection,
  problems: Problems,
): Promise<void> {
  for (const [index, target] of (spec.errorHandling?.targets ?? []).entries()) {
    if (target.type !== "kafka" || subscribed(source, [target.topicName]).length === 0) continue;
    const other = await findConnection(stores, project, target.connectionName);
    if (other && "bootstrapServers" in other && other.bootstrapServers === source.bootstrapServers)
      problems.add(`errorHandling.targets[${index}].topicName`, "Rejects cannot go to a topic that the job reads.");
  }
}

function checkPushedFormat({ format, encoding = "" }: FormatSettings, problems: Problems): void {
  if (format === "kafka" || isBinary({ format }))
    problems.add(FORMAT_PATH, `Pushed events are lines of text, so their format is nd-json or csv, not "${format}".`);
  if (/^(utf|ucs)[-_]?(16|32|2|4)/i.test(encoding))
    problems.add(
      `${FORMAT_PATH}.encoding`,
      `Pushed events are split at each byte 0x0A, so they cannot be in ${encoding}.`,
    );
}
