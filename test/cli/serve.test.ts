import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { apiAt } from "../support/http.js";
import { temporaryFolder } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { served, start, tallyhouse } from "../support/commands.js";

const EXAMPLE = resolve("examples/orders.ndjson");
const settingsIn = (folder = temporaryFolder()) => ({
  TALLYHOUSE_DATA_DIR: join(folder, "my data"),
  TALLYHOUSE_PORT: "0",
});

/** Living processes: a zombie has ended, and only waits for its parent to notice. */
function processes() {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).trim().split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(" ") }));
}

function descendantsOf(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

const allEnded = (family) => waitFor(() => !processes().some(({ pid }) => family.some((each) => each.pid === pid)));

describe("a service that was started with a file", async () => {
  const env = settingsIn();
  const serve = tallyhouse(["serve", EXAMPLE], { env });
  const { url, key, commands } = await served(serve);
  const api = apiAt(url, key);

  test("prints the file's tally, and a link with the key that works", async () => {
    expect(serve.streams.stdout).toMatch(/300 read\s+293 loaded\s+7 rejected\s+0 filtered/);
    expect(await api.query("SELECT COUNT(*) AS n FROM orders")).toEqual([{ n: 293 }]);
    expect(readFileSync(join(env.TALLYHOUSE_DATA_DIR, "admin.key"), "utf8").trim()).toBe(key);
  });

  test("prints commands that work when pasted into another shell, in another folder", async () => {
    const pasted = await start("sh", ["-ec", commands.join("\n")], { cwd: temporaryFolder() }).done;
    expect(pasted).toMatchObject({ code: 0, stdout: expect.stringMatching(/USB-C cable[^]*"quantity":"two"/) });
  });

  test("keeps a second one off its data folder, and off its port", async () => {
    const sameFolder = await tallyhouse(["serve"], { env }).done;
    expect(sameFolder).toMatchObject({ code: 1, stderr: expect.stringContaining(`already running`) });
    expect(sameFolder.stderr).toContain(url);

    const { port } = new URL(url);
    const samePort = await tallyhouse(["serve"], { env: { ...settingsIn(), TALLYHOUSE_PORT: port } }).done;
    expect(samePort).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is in use`) });
  });

  test.each([/main\.js worker$/, /(valkey|redis)-server/])("starts %s again when it dies", async (pattern) => {
    const child = descendantsOf(serve.pid).find(({ parent, command }) => parent === serve.pid && pattern.test(command));
    process.kill(child.pid, "SIGKILL");
    await allEnded([child]);
    const job = await waitFor(() => api.load(`after_${child.pid}`, "one.ndjson", '{"a":1}\n'));
    expect(job.executionStatus).toBe("completed");
  });

  test("leaves no process behind after kill -9, and the next start has its data and skips the file", async () => {
    const family = descendantsOf(serve.pid);
    serve.signal("SIGKILL");
    await allEnded(family);

    const next = tallyhouse(["serve", EXAMPLE], { env });
    const again = await served(next);
    expect(next.streams.stdout).toContain("already loaded");
    expect(await apiAt(again.url, key).query("SELECT COUNT(*) AS n FROM orders")).toEqual([{ n: 293 }]);
    await next.stop();
  });
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s stops every process, quietly", async (signal) => {
  const serve = tallyhouse(["serve"], { env: settingsIn() });
  await served(serve);
  const family = descendantsOf(serve.pid);
  serve.signal(signal);
  expect(await serve.done).toMatchObject({ code: 0, stderr: "" });
  await allEnded(family);
});

test.each(["SIGTERM", "SIGHUP"])("%s to `npm start` stops every process", async (signal) => {
  // The process in between gives npm a group of its own, so the end of the test's own child is not what clears it away.
  const npm = start(
    "node",
    ["-e", 'child_process.spawn("npm", ["start"], { detached: true, stdio: "inherit" }); setInterval(() => {}, 1e6)'],
    { env: settingsIn() },
  );
  await served(npm);
  const [leader] = descendantsOf(npm.pid).filter(({ command }) => command.startsWith("npm"));
  const family = descendantsOf(leader.pid);
  process.kill(leader.pid, signal);
  await allEnded(family);
  expect(family.some(({ command }) => command.endsWith("main.js serve"))).toBe(true);
});

test("a missing file or a bad setting is bad usage, and starts nothing", async () => {
  const env = settingsIn();
  expect(await tallyhouse(["serve", "nothing.csv"], { env }).done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("nothing.csv"),
  });
  expect(await tallyhouse(["serve"], { env: { ...env, TALLYHOUSE_PORT: "x" } }).done).toMatchObject({ code: 2 });
  expect(existsSync(env.TALLYHOUSE_DATA_DIR)).toBe(false);
});
