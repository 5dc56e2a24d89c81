import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/sandbox.js";
import { served, start, tallyhouse } from "./run.js";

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

test("the README's curl walk-through uploads, loads, and reads logs, tally, rejects and rows", async () => {
  const section = readme.split(/^## /m).find((text) => text.startsWith("Use the API"));
  const script = blocks(section, "sh").join("").replaceAll("http://127.0.0.1:4180", url);
  const withLineEnds = 'curl() { command curl --noproxy 127.0.0.1 "$@" && echo; }';
  const { code, stdout } = await start("sh", ["-ec", `${withLineEnds}\n${script}`], { cwd }).done;
  expect(code).toBe(0);

  const [file, { logs }, { totals }, rejects, rows] = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  expect(file.name).toBe("orders.ndjson");
  expect(logs.map(({ code }) => code)).toEqual(expect.arrayContaining(["CannotParseExternalData", "CannotProcessRow"]));
  expect(totals).toMatchObject({ numRowsRead: 300, numRowsProcessed: 295, numRowsSkippedByError: 5 });
  expect(rejects.values.map(({ lineNumber }) => lineNumber)).toEqual([37, 119, 142, 170, 251]);
  expect(rows.reduce((sum, { orders }) => sum + orders, 0)).toBe(295);
});
