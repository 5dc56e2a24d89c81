import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { button, choice, confirm, dropFile, link, region, resultRows, startBrowser, status, tally } from "./browser.js";

const service = await startService();
const open = await startBrowser(service);

const ORDERS = readFileSync("examples/orders.ndjson", "utf8");

test("a dropped file loads, and its rejects load too once a mapping and a record are fixed", async () => {
  const page = await open("/");
  await link(page, "Load a file").click();
  await dropFile(page, "Orders 2025.ndjson", ORDERS);
  await tally(region(page, "Preview"), "293 loaded, 7 rejected, 0 filtered");
  expect(await region(page, "Raw records").getByRole("listitem").first().textContent()).toBe(ORDERS.split("\n")[0]);

  await button(page, "Start the job").click();
  await status(page, "completed");
  await tally(page, "293 loaded, 7 rejected, 0 filtered");
  await page.getByRole("log").getByText("JobCompleted").waitFor();

  await link(page, "See the rejects").click();
  await page.getByRole("button", { name: /InvalidValue total/ }).click();
  await expect.poll(() => page.locator("mark").count(), { timeout: 20_000 }).toBe(3);
  expect(await page.locator("mark").first().textContent()).toBe('"total":"$56.00"');
  const download = page.waitForEvent("download");
  await confirm(page, "Download", "Download", (dialog) => choice(dialog, "Format").selectOption("raw"));
  expect(readFileSync(await (await download).path(), "utf8")).toBe(ORDERS.match(/.*"\$.*\n/g)!.join(""));

  await button(page, "All causes").click();
  await link(page, "Fix and replay").click();
  await page.getByLabel("Expression for total").fill(`REPLAC("total", '$', '')`);
  await page
    .getByRole("alert")
    .getByText(/Did you mean "?REPLACE/)
    .waitFor();
  expect(await page.getByLabel("Expression for total").getAttribute("aria-invalid")).toBe("true");
  await page.getByLabel("Expression for total").fill(`REPLACE("total", '$', '')`);
  await button(region(page, "Records").getByRole("article").filter({ hasText: "line 88" }), "Edit").click();
  await page.getByLabel("Record at line 88").fill(ORDERS.split("\n")[87]!.replace('"two"', "2"));
  await tally(region(page, "Preview"), "4 loaded, 3 rejected, 0 filtered");

  await button(page, "Run the replay").click();
  await status(page, "completed");
  await link(page, "Open table").click();
  await page.getByText("297 rows ·").waitFor();
  await page
    .getByLabel("SQL")
    .fill("SELECT order_id, quantity, total FROM orders_2025 WHERE order_id IN (1037, 1088) ORDER BY 1");
  await page.keyboard.press("Control+Enter");
  await page.getByText("2 rows in").waitFor();
  expect(await resultRows(page)).toEqual([
    ["1037", "2", "56"],
    ["1088", "2", "41.9"],
  ]);

  await link(page.getByRole("main"), "Load data").click();
  await dropFile(page, "Orders 2025.ndjson", ORDERS);
  await page.getByText('The job would skip "Orders 2025.ndjson"').waitFor();
  expect((await service.get("/files")).totalCount).toBe(1);
});

test("the form, the JSON and the curl command are one request", async () => {
  const page = await open("/load");
  await page.getByLabel("Records", { exact: true }).fill("t;who;n\n2025-01-01;O'Hara $(id);1\n2025-01-02;b;2\n");
  await button(page, "Preview").click();
  await choice(page, "Type of the field for n").selectOption("string");
  await page.getByLabel("Name of column 3").fill("person");
  await button(page, "Leave out t").click();

  await button(page, "JSON").click();
  const spec = JSON.parse(await page.getByLabel("Request").inputValue());
  await page.getByLabel("Request").fill("{");
  expect(await button(page, "Start the job").isDisabled()).toBe(true);
  await page.getByLabel("Request").fill(JSON.stringify({ ...spec, filterExpression: "n = '1'" }));
  await button(page, "Form").click();
  expect(await page.getByLabel("Load only the records where").inputValue()).toBe("n = '1'");
  await tally(page, "1 loaded, 0 rejected, 1 filtered");

  await button(page, "curl").click();
  const env = { PATH: process.env.PATH, TALLYHOUSE_API_KEY: service.adminKey };
  const reply = execFileSync("sh", ["-c", await page.locator(".code pre").innerText()], { env, encoding: "utf8" });
  await service.waitForJob(JSON.parse(reply).id);
  expect(await service.query("SELECT * FROM pasted")).toEqual([
    { __time: "2025-01-01T00:00:00.000Z", person: "O'Hara $(id)", n: "1" },
  ]);
});

test("a failed job opens on its failure, and restarts with a new limit", async () => {
  const { id } = await service.load("strict", "strict.ndjson", ORDERS, { maxParseExceptions: 2 });
  const page = await open(`/jobs/${id}`);
  await page.getByRole("alert").getByText("maxParseExceptions").waitFor();
  await confirm(page, "Restart", "Restart", (dialog) => dialog.getByLabel("Most bad records").fill(""));
  await status(page, "completed");
  await tally(page, "293 loaded, 7 rejected, 0 filtered");
});

test("markup in records and names stays text, and 64-bit integers stay exact", async () => {
  const markup = "<img src=x id=injected>";
  const table = `${markup} "a/b%2F.c"`;
  const line = (n: string) => `{"t":"2025-01-01","${markup}":"${markup}","__proto__":"p","n":${n}}\n`;
  const { id } = await service.load(
    table,
    `${markup}.ndjson`,
    line("9007199254740993").repeat(5) + line(`"${markup}"`),
  );

  const page = await open(`/jobs/${id}/rejects`);
  expect(await page.locator("mark").textContent()).toBe(`"n":"${markup}"`);
  expect(await page.locator("#injected").count()).toBe(0);

  await link(page, "Open table").click();
  await page.reload();
  expect((await resultRows(page))[0]!.slice(2)).toEqual([markup, "p", "9007199254740993"]);
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(table);
  expect(await page.locator("#injected").count()).toBe(0);
});

test("a query without a limit shows its first rows, and a wrong one shows why", async () => {
  await service.load("many", "many.csv", `n\n${"1\n".repeat(5000)}`);
  const page = await open("/query");
  await page.getByLabel("SQL").fill("SELECT n FROM many");
  await button(page, "Run").click();
  await page.getByText("the first 1,000 rows").waitFor();
  await page.getByLabel("SQL").fill("SELECT n FROM mamy");
  await button(page, "Run").click();
  expect(await page.getByRole("alert").textContent()).toContain('Did you mean "many"');
});
