import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import type { operations } from "./generated.js";
import { packagePath } from "./package.js";
import type { Schemas } from "./schemas.js";

export type OperationId = keyof operations;

/** The part of JSON Schema that openapi.yaml uses, with its extensions. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: boolean | Schema;
  required?: string[];
  readOnly?: boolean;
  allOf?: Schema[];
  oneOf?: Schema[];
  discriminator?: { propertyName: string };
  if?: Schema;
  then?: Schema;
  else?: Schema;
  /** What a `pattern` asks for, in words. */
  "x-expected"?: string;
  /** Properties or values that Polaris has and this service does not. */
  "x-unsupported"?: string[];
  /** A branch of `oneOf` that no request may choose. */
  "x-reply-only"?: boolean;
  /** Of two branches, a value is meant as the first if it has this property. */
  "x-first-if-present"?: string;
}

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  description?: string;
  schema: Schema;
}

/** A request's or a reply's body, by media type. */
export interface Payload {
  description?: string;
  required?: boolean;
  content?: Record<string, { schema: Schema; example?: unknown }>;
}

export interface Operation {
  operationId: OperationId;
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  tags: string[];
  summary: string;
  description?: string;
  /** All that the caller needs. Absent where no key is needed. */
  "x-permissions"?: (Schemas["Permission"] | "Admin")[];
  parameters: Parameter[];
  requestBody?: Payload;
  responses: Record<string, Payload>;
}

interface ApiDocument {
  info: { title: string; version: string; summary: string; description: string };
  tags: { name: string; description: string }[];
  paths: Record<string, { parameters?: Parameter[] } & Partial<Record<Operation["method"], Operation>>>;
  components: Record<string, Record<string, unknown>> & { schemas: Record<string, Schema> };
}

export const DOCUMENT_PATH = packagePath("openapi.yaml");

let loaded: ApiDocument | undefined;

export function apiDocument(): ApiDocument {
  return (loaded ??= load(readFileSync(DOCUMENT_PATH, "utf8")) as ApiDocument);
}

/** Every operation, with shared parameters and replies filled in. */
export function listOperations(): Operation[] {
  return Object.entries(apiDocument().paths).flatMap(([path, { parameters: shared = [], ...methods }]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method as Operation["method"],
      parameters: [...shared, ...(operation.parameters ?? [])].map(follow),
      responses: Object.fromEntries(Object.entries(operation.responses).map(([code, reply]) => [code, follow(reply)])),
    })),
  );
}

/** The last step of a reference such as `#/components/schemas/Job`. */
export function referredName(reference: string): string {
  return reference.slice(reference.lastIndexOf("/") + 1);
}

function follow<T extends object>(node: T): T {
  if (!("$ref" in node) || typeof node.$ref !== "string") return node;
  const [, , kind, name] = node.$ref.split("/");
  return apiDocument().components[kind!]![name!] as T;
}
