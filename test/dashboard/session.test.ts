import { expect, test } from "vitest";
import { kill } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { button, choice, confirm, link, region, startBrowser, status } from "./browser.js";

const service = await startService({ workers: 0 });
const open = await startBrowser(service);

function postJob(tableName: string, project = "default") {
  const source = { type: "inline", data: '{"n":1}', formatSettings: { format: "nd-json" } };
  const spec = { type: "batch", target: { tableName }, createTableIfNotExists: true, source };
  return service.as(service.adminKey, project).post("/jobs", spec);
}

const [waiting] = await Promise.all([
  postJob("apples"),
  postJob("pears"),
  service.post("/v1/projects", { name: "lab" }),
]);
await postJob("samples", "lab");

test("the link signs in and leaves no key in the address, a new tab follows, and signing out ends both", async () => {
  const page = await open("/");
  await link(page, "apples").waitFor();
  expect(page.url()).toBe(`${service.url}/jobs`);

  const other = await page.context().newPage();
  await other.goto("/tables");
  await link(other, "pears").waitFor();
  await button(other, "Sign out").click();
  await page.getByLabel("API key").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("That key is not valid").waitFor();
  expect(await page.evaluate(() => JSON.stringify({ ...localStorage }))).not.toContain(service.adminKey);

  await page.getByLabel("API key").fill(service.adminKey);
  await page.keyboard.press("Enter");
  await choice(page, "Project").selectOption("lab");
  await link(page, "samples").waitFor();
  expect(page.url()).toBe(`${service.url}/projects/lab/jobs`);
});

test("a key works in its own project, and what it may not do is disabled", async () => {
  const lab = service.as(service.adminKey, "lab");
  const { apiKey } = await lab.post("/apikeys", { name: "viewer", permissions: ["ViewJobs"] });
  const page = await open("/", apiKey);
  await link(page, "samples").click();
  expect(await button(page, "Cancel").isDisabled()).toBe(true);
  expect(await button(page, "Cancel").getAttribute("title")).toBe("Your key lacks ManageIngestionJobs.");
  expect(await link(page, "Tables").isDisabled()).toBe(true);
});

test("the keyboard reaches the jobs, and their filters live in the address", async () => {
  const page = await open("/tables");
  await link(page, "pears").waitFor();
  await page.keyboard.type("gj");
  await region(page, "Jobs").waitFor();
  await page.keyboard.type("/pear");
  await link(page, "apples").waitFor({ state: "detached" });
  await choice(page, "Status").selectOption("pending");
  expect(new URL(page.url()).search).toBe("?searchString=pear&executionStatus=pending");

  await page.reload();
  await link(page, "pears").waitFor();
  expect(await link(page, "apples").count()).toBe(0);
});

test("the page says when no worker runs and when the service is away, and recovers by itself", async () => {
  const page = await open(`/jobs/${waiting.id}`);
  await page.getByText("No worker is running").waitFor();
  await status(page, "pending");

  await kill(service.apiProcess());
  await page.getByText("Tallyhouse is not answering").waitFor();
  await status(page, "pending");
  await service.restartApi();
  await page.getByText("Tallyhouse is not answering").waitFor({ state: "detached" });

  await confirm(page, "Cancel", "Cancel the job");
  await status(page, "canceled");
});
