import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { served, start } from "../support/commands.js";
import { temporaryFolder } from "../support/sandbox.js";

const SCRIPT = `
import { createClient, type Schemas } from "tallyhouse/client";

const client = createClient({ baseUrl: process.argv[2]!, apiKey: process.argv[3]! });
const spec: Schemas["JobSpec"] = {
  type: "batch",
  target: { type: "table", tableName: "scripted" },
  createTableIfNotExists: true,
  source: { type: "inline", data: '{"id":9007199254740993}', formatSettings: { format: "nd-json" } },
};
const job = await client.waitForJob((await client.createJob(spec)).id);
console.log(job.executionStatus, (await client.query("SELECT id FROM scripted"))[0]!.id);

// @ts-expect-error The types know which states there are.
job.executionStatus = "finished";
`;

const cwd = temporaryFolder();
const npm = (folder, ...args) => execFileSync("npm", [...args, "--loglevel=error"], { cwd: folder, encoding: "utf8" });
const [tarball] = JSON.parse(npm(".", "pack", "--json", "--pack-destination", cwd));
writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
npm(cwd, "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball.filename}`);

const example = "node_modules/tallyhouse/examples/orders.ndjson";
const serve = start("npx", ["--no", "tallyhouse", "serve", example], { cwd, env: { TALLYHOUSE_PORT: "0" } });
const { url, key, commands } = await served(serve);

test("the package holds no test, benchmark, key or data folder, and does not bring chdb along", () => {
  expect(tarball.files.filter(({ path }) => /(^|\/)(test|bench|tallyhouse-data)\/|\.key$/.test(path))).toEqual([]);
  expect(readFileSync(join(cwd, "node_modules/.package-lock.json"), "utf8")).not.toContain('"node_modules/chdb"');
});

test("the installed command loads a file, and prints commands that work", async () => {
  expect(serve.streams.stdout).toMatch(/300 read\s+293 loaded/);
  expect(await start("sh", ["-ec", commands.join("\n")]).done).toMatchObject({ code: 0 });
});

test("a script outside the checkout imports the client, type-checks and runs a job", async () => {
  writeFileSync(join(cwd, "script.ts"), SCRIPT);
  const options = [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--typeRoots",
    resolve("node_modules/@types"),
    "--types",
    "node",
  ];
  const compiled = await start(resolve("node_modules/.bin/tsc"), [...options, "script.ts"], { cwd }).done;
  expect(compiled).toMatchObject({ code: 0, stdout: "" });
  const ran = await start(process.execPath, ["script.js", url, key], { cwd }).done;
  expect(ran).toMatchObject({ code: 0, stdout: "completed 9007199254740993n\n" });
});
