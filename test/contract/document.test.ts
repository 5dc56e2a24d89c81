import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { HANDLERS } from "../../src/api/routes.js";
import { listOperations, referredName } from "../../src/contract/document.js";
import { validate } from "../../src/contract/validation.js";

const operations = listOperations();

test("the generated types are those of openapi.yaml", () => {
  expect(() => execFileSync("npm", ["run", "generate", "--", "--check"], { stdio: "pipe" })).not.toThrow();
});

test("handlers and operations match one to one", () => {
  expect(Object.keys(HANDLERS).sort()).toEqual(operations.map(({ operationId }) => operationId).sort());
});

test("only the probes are open to callers with no key", () => {
  const open = operations.filter((operation) => !operation["x-permissions"]);
  expect(open.map(({ path }) => path)).toEqual(["/healthz", "/readyz"]);
});

test("every JSON body has an example, and the service takes those of requests as they are", () => {
  for (const { operationId, requestBody, responses } of operations) {
    for (const { content = {} } of Object.values(responses)) {
      for (const { example } of Object.values(content)) expect(example, operationId).toBeDefined();
    }
    const json = requestBody?.content?.["application/json"];
    if (json) expect(validate(referredName(json.schema.$ref!) as never, json.example)).toEqual(json.example);
  }
});
