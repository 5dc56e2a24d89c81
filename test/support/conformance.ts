import assert from "node:assert";
import type { ValidateFunction } from "ajv";
import { listOperations, type Operation, type Schema } from "../../src/contract/document.js";
import { SchemaCompiler } from "../../src/contract/validation.js";

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
const compiler = new SchemaCompiler("reply", {
  validateFormats: true,
  formats: { "date-time": ISO_TIME, password: true, int64: true },
});
const compiled = new Map<Schema, ValidateFunction>();
let routes: [RegExp, Operation][] | undefined;

/** Fails unless a reply is one that openapi.yaml describes for its request, with no property that it does not list. */
export function assertConforms(method: string, url: string, { status, headers }: Response, text: string): void {
  routes ??= listOperations().map((one) => [new RegExp(`^${one.path.replace(/\{\w+\}/g, "[^/]+")}/?$`), one]);
  const path = url.split("?")[0]!;
  const fail = (what: string): never =>
    assert.fail(`${method} ${path} answered ${status} against openapi.yaml: ${what}\n${text.slice(0, 2000)}`);

  if (!headers.has("x-request-id")) fail("it has no X-Request-Id");
  if ((status === 429 || status === 503) && !headers.has("retry-after")) fail("it has no Retry-After");
  const operation = routes.find(([pattern, one]) => one.method === method.toLowerCase() && pattern.test(path))?.[1];
  if (!operation) return;

  const described = operation.responses[status >= 400 ? "default" : status] ?? fail("that status is not listed");
  if (!described.content) return void (text === "" || fail("it should have no body"));
  const type = headers.get("content-type")?.split(";")[0] ?? "";
  const { schema } = described.content[type] ?? fail(`the content type "${type}" is not listed`);
  if (type !== "application/json") return;

  if (!compiled.has(schema)) compiled.set(schema, compiler.compile(schema));
  const check = compiled.get(schema)!;
  if (check(JSON.parse(text))) return;
  fail(
    check
      .errors!.slice(0, 5)
      .map((error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`)
      .join("; "),
  );
}
