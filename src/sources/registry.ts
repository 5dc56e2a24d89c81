import type { ConnectionOf } from "../catalog/connections.js";
import { Outage } from "../contract/errors.js";
import type { RegisteredSchema, SchemaFinder } from "../formats/messages/codec.js";
import { namedConnection } from "./connections.js";
import type { SourceContext } from "./source.js";

type Registry = ConnectionOf<"confluent_schema_registry">;

const TIMEOUT_MS = 5000;
const MOST_REFERENCES = 200;

/** Confluent's codes for a subject, a version and a schema that do not exist. A 404 without one may be any proxy's. */
const NOT_FOUND = [40401, 40402, 40403];

interface Answer {
  schema: string;
  schemaType?: string;
  references?: { name: string; subject: string; version: number }[];
}

export function registryNamed(context: SourceContext, name: string, target: string): Promise<Registry> {
  return namedConnection(context, name, ["confluent_schema_registry"], target);
}

export function schemaFinder(context: SourceContext): SchemaFinder {
  return async (connectionName, id) => {
    const registry = await registryNamed(context, connectionName, "source.formatSettings");
    const references: RegisteredSchema["references"] = [];
    const asked = new Set<string>();
    async function follow(answer: Answer | undefined): Promise<boolean> {
      for (const { name, subject, version } of answer?.references ?? []) {
        const path = `subjects/${encodeURIComponent(subject)}/versions/${Number(version)}`;
        if (asked.has(path)) continue;
        const referred =
          asked.add(path).size > MOST_REFERENCES ? undefined : await ask(registry, `${path}?deleted=true`, isAnswer);
        if (!(await follow(referred))) return false;
        references.push({ name, text: referred!.schema });
      }
      return answer !== undefined;
    }
    const answer = await ask(registry, `schemas/ids/${id}`, isAnswer);
    return (await follow(answer))
      ? { type: answer!.schemaType ?? "AVRO", text: answer!.schema, references }
      : undefined;
  };
}

export async function testRegistry(registry: Registry): Promise<void> {
  await ask(registry, "subjects", Array.isArray);
}

function isAnswer(body: unknown): body is Answer {
  return typeof (body as Answer | undefined)?.schema === "string";
}

/** Tries each address in turn. Only the registry's own word that there is no such thing gives undefined. */
async function ask<T>(
  registry: Registry,
  path: string,
  expected: (body: unknown) => body is T,
): Promise<T | undefined> {
  const { name, urls, secrets } = registry;
  const login = secrets && Buffer.from(`${secrets.username}:${secrets.password}`).toString("base64");
  const headers = {
    Accept: "application/vnd.schemaregistry.v1+json, application/json",
    ...(login && { Authorization: `Basic ${login}` }),
  };
  let reason = "";
  for (const url of urls) {
    try {
      // A redirect could lead the password elsewhere.
      const options = { headers, redirect: "manual" as const, signal: AbortSignal.timeout(TIMEOUT_MS) };
      const response = await fetch(`${url.replace(/\/*$/, "/")}${path}`, options);
      const body = parseOrNothing(await response.text());
      if (response.ok && expected(body)) return body;
      if (response.status === 404 && NOT_FOUND.includes((body as { error_code: number } | undefined)?.error_code ?? 0))
        return undefined;
      reason = describeStatus(response.status);
    } catch (error) {
      const { name: kind, cause } = error as Error & { cause?: NodeJS.ErrnoException };
      reason = kind === "TimeoutError" ? "did not answer in time." : `cannot be reached (${cause?.code ?? kind}).`;
    }
  }
  throw new Outage(`The schema registry "${name}" ${reason}`);
}

function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function describeStatus(status: number): string {
  if (status === 401 || status === 403) return `answered ${status}. Check the connection's secrets.`;
  return status < 500
    ? `answered ${status}, but not as a registry does. Check the connection's urls.`
    : `answered ${status}.`;
}
