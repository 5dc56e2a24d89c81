import { isDeepStrictEqual } from "node:util";
import { badArgument, type Problem } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { validate } from "../contract/validation.js";
import { resolveFolder } from "./local-roots.js";
import type { StoreSettings } from "./stores.js";

type Connection = Schemas["Connection"];
type AnySettings = Schemas["ConnectionPatch"];

/** The settings that decide who is sent a connection's secrets. */
const ADDRESSES = ["bootstrapServers", "urls", "url", "awsEndpoint", "region"] as const;

/** What the schema cannot say about a connection. */
export async function checkConnection(settings: StoreSettings, connection: Connection): Promise<void> {
  if (connection.type === "directory") await resolveFolder(settings, connection.path);
  if (connection.type !== "kafka" && connection.type !== "confluent") return;

  const problems: Problem[] = [];
  if (!connection.bootstrapServers.split(",").every((server) => /^[^\s/@]+:\d{1,5}$/.test(server.trim()))) {
    problems.push({ message: 'It must list brokers as "host:port", separated by commas.', target: "bootstrapServers" });
  }
  if (connection.topicNameIsPattern && !isRegularExpression(connection.topicName)) {
    problems.push({ message: "It must be a regular expression, as topicNameIsPattern is set.", target: "topicName" });
  }
  if (connection.ssl?.keystore && !connection.ssl.keystore.key) {
    problems.push({
      message: "A keystore needs its private key, each time that ssl is sent.",
      target: "ssl.keystore.key",
    });
  }
  if (problems.length > 0) throw badArgument(...problems);
}

/** The connection with each property of the patch in place of its own. */
export function applyPatch(connection: Connection, sent: Schemas["ConnectionPatch"]): Connection {
  const patch = withoutEchoes(sent, withoutSecrets(connection));
  const before: AnySettings = connection;
  const changes = (name: keyof AnySettings): boolean => name in patch && !isDeepStrictEqual(patch[name], before[name]);
  const problems: Problem[] = (["name", "type"] as const)
    .filter(changes)
    .map((target) => ({ message: "It cannot be changed. Create another connection.", target }));

  // Otherwise, whoever may edit a connection could have its secrets sent to a server of their own, or in the clear.
  const dropsTls = patch.ssl?.enabled === false && before.ssl?.enabled !== false;
  const cause = ADDRESSES.find(changes) ?? (dropsTls ? "ssl.enabled" : undefined);
  if (cause && before.secrets && !patch.secrets) {
    problems.push({ message: `Changing ${cause} needs them again, or {"type": "none"}.`, target: "secrets" });
  }
  if (cause && before.ssl?.keystore && !patch.ssl) {
    problems.push({ message: `Changing ${cause} needs the keystore again.`, target: "ssl" });
  }
  if (problems.length > 0) throw badArgument(...problems);
  return validate("Connection", { ...before, ...patch, ...(patch.secrets?.type === "none" && { secrets: undefined }) });
}

/** A reply shows `secrets` and `ssl` without their secret parts. Sent back like that, they stay as they are. */
function withoutEchoes(patch: AnySettings, view: Schemas["ConnectionView"]): AnySettings {
  const shown = JSON.parse(JSON.stringify(view)) as AnySettings;
  const rest = { ...patch };
  if (isDeepStrictEqual(patch.secrets, shown.secrets)) delete rest.secrets;
  if (isDeepStrictEqual(patch.ssl, shown.ssl)) delete rest.ssl;
  return rest;
}

export function withoutSecrets(connection: Connection): Schemas["ConnectionView"] {
  const { secrets, ssl } = connection as AnySettings;
  const keystore = ssl?.keystore && { ...ssl.keystore, key: undefined };
  return { ...connection, secrets: secrets && { type: secrets.type }, ssl: ssl && { ...ssl, keystore } };
}

function isRegularExpression(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
