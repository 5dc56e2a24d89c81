import fc from "fast-check";
import { expect, test } from "vitest";
import { listOperations } from "../../src/contract/document.js";
import { startService } from "../support/service.js";

const service = await startService({ workers: 0 });
await service.upload("orders.ndjson", '{"id": 1}\n');

const seeded = { seed: 4180, numRuns: 60 };
const oddText = fc.constantFrom(
  "",
  " ",
  "__proto__",
  "constructor",
  "../..",
  "a\0b",
  "'\"\\",
  "%",
  "é日😀",
  "-1",
  "1e99",
  "x".repeat(3000),
);
const oddValue = fc.oneof(
  oddText,
  fc.constantFrom<unknown>("\ud800", -1, 0.5, 2n ** 64n, null, [], [null], {}),
  fc.jsonValue({ maxDepth: 2 }),
);

/** The example with one of its values, at any depth, replaced. */
function damaged(example: unknown): fc.Arbitrary<unknown> {
  if (typeof example !== "object" || example === null) return oddValue;
  const inside = Object.entries(example).map(([key, value]) =>
    damaged(value).map((other) => Object.assign(structuredClone(example), { [key]: other })),
  );
  return fc.oneof(oddValue, ...inside.map((arbitrary) => ({ arbitrary, weight: 3 })));
}

// The harness also holds each of these replies to openapi.yaml.
test.each(listOperations())("no damaged $operationId is a 500", async ({ method, path, parameters, requestBody }) => {
  const example = requestBody?.content?.["application/json"]?.example;
  const options = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => [name, oddText]);
  const query = fc.record<Record<string, string>>(Object.fromEntries(options), { requiredKeys: [] });
  const body = example === undefined ? fc.constant(undefined) : damaged(example);

  const answers = fc.asyncProperty(oddText, query, body, async (name, query, body) => {
    const url = path.replace("{projectId}", "default").replace(/\{\w+\}/g, () => encodeURIComponent(name));
    const reply = await service.request(method.toUpperCase(), `/${url}?${new URLSearchParams(query)}`, body);
    expect(reply.status, reply.text).toBeLessThan(500);
  });
  await fc.assert(answers, example === undefined ? { ...seeded, numRuns: 15 } : seeded);
});
