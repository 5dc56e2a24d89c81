import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/sandbox.js";
import { served, start, tallyhouse } from "../support/commands.js";

const readme = readFileSync("README.md", "utf8");
const blocks = (text, language) =>
  [...text.matchAll(/^```(\w+)\n([^]*?)^```/gm)].filter((m) => m[1] === language).map((m) => m[2]);
const withoutIds = (text) => text.replace(/(?<=[Jj]ob )[\w-]{8,}/g, "ID").replace(/ in [\d.]+ s/, "");

const cwd = temporaryFolder();
symlinkSync(resolve("examples"), join(cwd, "examples"));
const serve = tallyhouse(["serve", "examples/orders.ndjson"], { cwd, env: { TALLYHOUSE_PORT: "0" } });
const { url } = await served(serve);

test("the README shows what the first command prints", () => {
  expect(withoutIds(serve.streams.stdout)).toContain(withoutIds(blocks(readme, "text")[0]));
});

const sectionOf = (text, heading) => text.split(/^## /m).find((section) => section.startsWith(heading));

/** Runs the sections' commands in one shell, and gives the reply that each curl printed. */
async function follow(...sections) {
  const script = blocks(sections.join(""), "sh").join("").replaceAll("http://127.0.0.1:4180", url);
  const withLineEnds = 'curl() { command curl --noproxy 127.0.0.1 "$@" && echo; }';
  const { code, stdout } = await start("sh", ["-ec", `${withLineEnds}\n${script}`], { cwd }).done;
  expect(code).toBe(0);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

test("the README's curl walk-through uploads, loads, and reads logs, tally, rejects and rows", async () => {
  const [file, { logs }, { totals }, rejects, rows] = await follow(sectionOf(readme, "Use the API"));
  expect(file.name).toBe("orders.ndjson");
  expect(logs.map(({ code }) => code)).toEqual(expect.arrayContaining(["CannotParseExternalData", "CannotProcessRow"]));
  expect(totals).toMatchObject({ numRowsRead: 300, numRowsProcessed: 295, numRowsSkippedByError: 5 });
  expect(rejects.values.map(({ lineNumber }) => lineNumber)).toEqual([37, 119, 142, 170, 251]);
  expect(rows.reduce((sum, { orders }) => sum + orders, 0)).toBe(295);
});

test("the guide to bad records goes on from there, to mend three and dismiss one", async () => {
  const guide = sectionOf(readFileSync("docs/bad-records.md", "utf8"), "Find, fix, replay");
  const [summary, preview, replay, dismissal] = (await follow(sectionOf(readme, "Use the API"), guide)).slice(5);
  expect(summary.values[0]).toMatchObject({ columnName: "total", count: 3 });
  expect(preview.rows.map(({ total }) => total)).toEqual([56, 140, 56]);
  expect([replay.source.type, dismissal]).toEqual(["rejects", { dismissed: 1 }]);
});
