import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { listOperations } from "../../src/contract/document.js";
import { zipOf } from "../support/files.js";
import { startService } from "../support/service.js";
import { numbersJob } from "../support/specs.js";
import { waitFor } from "../support/wait.js";

const service = await startService({ env: { TALLYHOUSE_LOG_LEVEL: "trace" } });
const { dataFolder } = service.settings;
const sandbox = dirname(dataFolder);
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

// The default project holds what must stay private, and so does a file beside the data folder.
const PRIVATE = "private-7f3a";
const outside = join(sandbox, "outside.csv");
writeFileSync(outside, `a\n${PRIVATE}\n`);
await service.post("/connections", { name: "folder", type: "directory", path: service.localRoot });
const theirs = await service.load("payroll", "payroll.csv", `note,n\n${PRIVATE},1\n${PRIVATE},2,3\n`);
const { location, id: tableId } = await service.get("/tables/payroll");

const project = (await service.post("/v1/projects", { name: "other" })).metadata.uid;
const other = service.as(service.adminKey, project);
await other.runJob(numbersJob("own", [1, "x"]));

test.each([
  `SELECT * FROM read_csv('OUTSIDE')`,
  `SELECT * FROM TABLE(read_csv('OUTSIDE'))`,
  `SELECT read_text('OUTSIDE')`,
  `SELECT * FROM "OUTSIDE"`,
  `SELECT * FROM 'TABLE_FOLDER/*.parquet'`,
  `SELECT * FROM "../../default/tables/TABLE_ID"`,
  `SELECT * FROM "default"."payroll"`,
  `SELECT * FROM TABLE(EXTERN('{"type":"local","files":["OUTSIDE"]}', '{"type":"csv"}')) EXTEND (a VARCHAR)`,
  `SELECT * FROM TABLE(POLARIS_SOURCE('{"type":"uploaded","fileList":["payroll.csv"]}'))`,
  `SELECT current_setting('temp_directory')`,
  `SELECT 1; COPY own TO 'OUTSIDE'`,
])("%s is refused, as a query and as a job", async (text) => {
  const query = text.replace("OUTSIDE", outside).replace("TABLE_FOLDER", location).replace("TABLE_ID", tableId);
  const insert = { type: "sql", query: `INSERT INTO t ${query} PARTITIONED BY DAY`, createTableIfNotExists: true };
  for (const reply of [
    await other.request("POST", "/query/sql", { query }),
    await other.request("POST", "/jobs", insert),
  ])
    expect(reply.status, reply.text).toBe(400);
});

test("names and values that look like paths or SQL stay text, and every file stays in its project's place", async () => {
  const before = new Set(filesIn(sandbox));
  const escape = `x') UNION SELECT * FROM read_csv('${outside}') --`;
  const texts = ["../../escape", `${sandbox}/escape`, "*", "a\\..\\b", escape, escape.replaceAll("'", '"')];
  for (const [index, text] of texts.entries()) {
    const [quoted, literal] = [`"${text.replaceAll('"', '""')}"`, `'${text.replaceAll("'", "''")}'`];
    const content = `${JSON.stringify({ [text]: text })}\n{${text}\n`;
    const targets = [{ type: "table", tableName: `${text} errors` }];
    const job = await other.load(text, `${index}.ndjson`, content, { errorHandling: { targets } });
    expect(await other.query(`SELECT ${quoted} AS v FROM ${quoted} WHERE ${quoted} = ${literal}`)).toEqual([
      { v: text },
    ]);
    expect(await other.rejects(job.id, { sourceName: text, columnName: text })).toEqual([]);
    await waitFor(async () => (await other.get(`/tables/${encodeURIComponent(`${text} errors`)}`)).totalRows === 1);
  }
  const made = filesIn(sandbox).filter((path) => !before.has(path));
  const strays = made
    .map((path) => relative(dataFolder, path))
    .filter((path) => /escape|^\.\.|\/default\/tables/.test(path));
  expect([made.length > texts.length, strays]).toEqual([true, []]);
});

test("an archive's entries are read, and never written where their names point", async () => {
  const names = ["../../../escape.csv", `${sandbox}/escape.csv`, "..\\..\\escape.csv", outside];
  const job = await other.load("zipped", "paths.zip", zipOf(Object.fromEntries(names.map((name) => [name, "a\n1\n"]))));
  expect(job.totals).toMatchObject({ numRowsRead: 4, numRowsPersisted: 4 });
  expect(filesIn(sandbox).filter((path) => path.includes("escape"))).toEqual([]);
  expect(readFileSync(outside, "utf8")).toContain(PRIVATE);
});

test("no operation shows or changes another project's job, table, file or connection", async () => {
  const names: Record<string, string> = { job: theirs.id, table: "payroll", file: "payroll.csv", connection: "folder" };
  const aimed = listOperations().filter(({ path }) => /\{(job|table|file|connection)\w*\}/.test(path));
  for (const { method, path, requestBody } of aimed) {
    const url = path.replace("{projectId}", project).replace(/\{([a-z]+)\w*\}/, (_, kind) => names[kind]!);
    const body = Object.values(requestBody?.content ?? {})[0]?.example;
    const reply = await other.request(method.toUpperCase(), url, body);
    expect(reply.status, `${method} ${path}: ${reply.text}`).toBe(404);
  }
  expect(aimed.length).toBeGreaterThan(20);
});

test("no spec or system table reaches another project's data", async () => {
  const own = numbersJob("own", [1]);
  const undo = { type: "delete_data", target: { ...own.target, jobId: theirs.id } };
  for (const spec of [
    { ...own, source: { type: "uploaded", fileList: ["payroll.csv"] } },
    { ...own, source: { type: "directory", connectionName: "folder", pattern: "**" } },
    { ...own, source: { type: "table", tableName: "payroll" } },
    { ...own, source: { type: "rejects", jobId: theirs.id } },
    { ...own, errorHandling: { targets: [{ type: "directory", connectionName: "folder" }] } },
    undo,
  ]) {
    expect((await other.request("POST", "/jobs", spec)).status, JSON.stringify(spec)).toBe(400);
  }
  for (const table of ["jobs", "job_files", "errors"]) {
    const select = `SELECT job_id FROM sys.${table} WHERE job_id = '${theirs.id}'`;
    expect([(await service.query(select)).length, await other.query(select)]).toEqual([1, []]);
  }
});

test("a server that refuses a login and repeats it puts no secret in a reply, a log, Redis or storage", async () => {
  const password = "correct-horse-9";
  const basic = Buffer.from(`loader:${password}`).toString("base64");
  const server = createServer(({ headers }, reply) => {
    reply.writeHead(401).end(JSON.stringify({ error_code: 401, message: `No ${headers.authorization}` }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const login = { username: "loader", password };
  const connections = [
    { type: "confluent_schema_registry", urls: [`http://${address}`], secrets: { type: "basic", ...login } },
    { type: "mqtt", url: `mqtt://${address}`, secrets: { type: "basic", ...login } },
    { type: "kafka", bootstrapServers: address, topicName: "t", secrets: { type: "sasl_plain", ...login } },
    {
      type: "s3",
      bucket: "lake",
      awsEndpoint: `http://${address}`,
      secrets: { type: "access_key", accessKeyId: "id", accessKeySecret: password },
    },
  ];
  const seen: unknown[] = [];
  for (const connection of connections)
    seen.push(await service.post("/connections", { name: connection.type, ...connection }));
  const tests = await Promise.all(connections.map(({ type }) => service.request("POST", `/connections/${type}/test`)));
  expect(tests.map(({ status }) => status)).toEqual([400, 400, 400, 400]);

  const targets = ["mqtt", "kafka"].map((type) => ({ type, connectionName: type, topicName: "bad" }));
  const { id } = await service.runJob(numbersJob("forwarded", [1, "x"], { errorHandling: { targets } }));
  await waitFor(async () => (await service.logs(id)).some(({ code }) => code === "TargetUnavailable"));
  seen.push(tests, await service.logs(id), await service.get(`/jobs/${id}`), await service.get("//metrics"));

  // Redis keeps its append-only file in the data folder, so this reads every command that it was ever sent.
  const stored = filesIn(dataFolder)
    .filter((path) => !path.includes("/scratch/"))
    .map((path) => readFileSync(path, "latin1"));
  const logs = [service.apiProcess(), ...service.workers].map((child) => child.output());
  const everything = [JSON.stringify(seen), ...stored, ...logs].join();
  expect(everything).toContain("th:connections:default");
  const secrets = [password, basic, service.adminKey, service.settings.secretKey];
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
});
