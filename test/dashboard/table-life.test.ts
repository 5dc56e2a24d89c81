import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { button, choice, confirm, link, region, startBrowser, status, tally } from "./browser.js";

const service = await startService();
const open = await startBrowser(service);

const numbersIn = async (table: string) => (await service.query(`SELECT n FROM ${table} ORDER BY n`)).map(({ n }) => n);

/** Waits until a job of this kind, which the page has just opened, has completed. */
async function completed(page: Page, kind: string): Promise<void> {
  await page.locator(".page-header").getByText(`${kind} · `).waitFor();
  await status(page, "completed");
}

test("a stream is previewed, started, suspended, shows its lag, and resumes with a new spec", async () => {
  const page = await open("/connections");
  await confirm(page, "New connection", "Save", (dialog) => dialog.getByLabel("Name").fill("clicks"));
  await confirm(page, "Push events", "Push", (dialog) => dialog.getByLabel("Records").fill('{"n":1}\n{"n":\n{"n":2}'));
  await link(page, "Start a stream").click();
  await tally(region(page, "Preview"), "2 loaded, 1 rejected, 0 filtered");
  await choice(page, "Type of the field for n").selectOption("double");
  await button(page, "Start the job").click();
  await status(page, /running|idle/);
  await tally(page, "2 loaded, 1 rejected, 0 filtered");
  await region(page, "Lag").getByText("Caught up").waitFor();

  await confirm(page, "Suspend");
  await status(page, "suspended");
  await service.post("/events/clicks", '{"n":3}\n{"n":4}\n');
  await region(page, "Lag").getByText("2 records behind").waitFor();
  await link(page, "Spec").click();
  await confirm(page, "Edit", "Save", async (dialog) => {
    const editor = dialog.getByRole("textbox");
    await editor.fill(JSON.stringify({ ...JSON.parse(await editor.inputValue()), filterExpression: "n <> 3" }));
  });
  await confirm(page, "Resume");
  await link(page, "Overview").click();
  await tally(page, "3 loaded, 1 rejected, 1 filtered");
  expect(await numbersIn("clicks")).toEqual([1, 2, 4]);
});

test("a connection's secrets are never shown, and outlast an edit", async () => {
  const page = await open("/connections");
  await confirm(page, "New connection", "Save", async (dialog) => {
    await dialog.getByLabel("Name").fill("broker");
    await choice(dialog, "Type").selectOption("kafka");
    await dialog.getByLabel("Brokers").fill("127.0.0.1:9092");
    await dialog.getByLabel("Topic", { exact: true }).fill("orders");
    await choice(dialog, "Secrets").selectOption("sasl_scram");
    await dialog.getByLabel("User name").fill("loader");
    await dialog.getByLabel("Password").fill("hunter2");
  });
  await button(page.getByRole("article", { name: "broker" }), "Edit").click();
  await page.getByLabel("Topic", { exact: true }).fill("refunds");
  expect(await page.content()).not.toContain("hunter2");
  await page.keyboard.press("Enter");
  await page.getByText("127.0.0.1:9092 · refunds").waitFor();
  expect((await service.get("/connections/broker")).secrets).toEqual({ type: "sasl_scram" });
});

test("rows are deleted and restored, a job is undone, and a table is dropped only by its name", async () => {
  await service.load("days", "a.csv", "t,n\n2025-01-01,1\n2025-01-02,2\n");
  const second = await service.load("days", "b.csv", "t,n\n2025-01-03,3\n");
  const page = await open("/tables/days");
  await confirm(page, "Delete rows", "Delete", async (dialog) => {
    await dialog.getByLabel("From").fill("2025-01-01");
    await dialog.getByLabel("Until").fill("2025-01-02");
  });
  await completed(page, "Delete");
  expect(await numbersIn("days")).toEqual([2, 3]);
  await confirm(page, "Restore");
  await completed(page, "Restore");
  expect(await numbersIn("days")).toEqual([1, 2, 3]);

  await page.goto(`/jobs/${second.id}`);
  await confirm(page, "Undo", "Remove its rows");
  await completed(page, "Undo");
  expect(await numbersIn("days")).toEqual([1, 2]);

  await link(page, "Open table").click();
  await confirm(page, "Drop", "Drop the table", async (dialog) => {
    expect(await button(dialog, "Drop the table").isDisabled()).toBe(true);
    await dialog.getByLabel("Type the table's name").fill("days");
  });
  await completed(page, "Drop");
  expect((await service.request("GET", "/tables/days")).status).toBe(404);
  await confirm(page, "Restore");
  await completed(page, "Restore");
  expect(await numbersIn("days")).toEqual([1, 2]);
});

test("an INSERT in the SQL box runs as a job, and its rejects can be replayed", async () => {
  const source = { type: "inline", data: '{"n":"1"}\n{"n":"2x"}', formatSettings: { format: "nd-json" } };
  const select = `SELECT CURRENT_TIMESTAMP AS __time, CAST(n AS BIGINT) AS n FROM TABLE(POLARIS_SOURCE('${JSON.stringify(source)}'))`;
  const page = await open("/query");
  await page.getByLabel("SQL").fill(`-- A comment\nINSERT INTO cast_numbers ${select} PARTITIONED BY DAY`);
  await confirm(page, "Run as a job", "Start the job");
  await completed(page, "SQL");
  await tally(page, "1 loaded, 1 rejected, 0 filtered");

  await link(page, "See the rejects").click();
  await link(page, "Fix and replay").click();
  await page.getByLabel("Expression for n").fill(`CAST(REPLACE(n, 'x', '') AS BIGINT)`);
  await button(page, "Run the replay").click();
  await completed(page, "Replay");
  expect(await numbersIn("cast_numbers")).toEqual([1, 2]);
});
