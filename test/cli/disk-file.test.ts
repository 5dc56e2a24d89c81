import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diskFile } from "../../src/cli/disk-file.js";
import { temporaryFolder } from "../support/sandbox.js";

const path = join(temporaryFolder(), "data.csv");

test("a file of more than 4 GB is sent with its true size", () => {
  writeFileSync(path, "");
  truncateSync(path, 5 * 2 ** 30);
  expect(diskFile(path, "data.csv", () => {}).size).toBe(5 * 2 ** 30);
});

test.each(["", "k\n1\n"])("a form carries the file's bytes: %j", async (content) => {
  writeFileSync(path, content);
  const form = new FormData();
  form.set(
    "file",
    diskFile(path, "data.csv", () => {}),
  );
  expect(await (await new Response(form).formData()).get("file").text()).toBe(content);
});
