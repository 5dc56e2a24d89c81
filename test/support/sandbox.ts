import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startChild, type Child, type ChildOptions } from "../../src/cli/child.js";

const children = new Set<Child>();
const folders: string[] = [];
let output = "";

/** A folder that is removed when the test file ends. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "tallyhouse-test-"));
  folders.push(folder);
  return folder;
}

/** A process that is killed when the test file ends, and whose output is shown if a test fails. */
export function startProcess(name: string, command: string, args: string[], options: ChildOptions = {}): Child {
  return track(
    startChild(command, args, {
      ...options,
      onOutput(text, stream) {
        output = (output + text.replace(/^(?=.)/gm, `[${name}] `)).slice(-20_000);
        options.onOutput?.(text, stream);
      },
    }),
  );
}

export function track(child: Child): Child {
  children.add(child);
  void child.ended.then(() => children.delete(child));
  return child;
}

/** `kill -9`, and waits until it is gone. */
export async function kill(child: Child): Promise<void> {
  child.signal("SIGKILL");
  await child.ended;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** This environment without the settings that would point a test at the developer's own service or cloud account. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(TALLYHOUSE_|REDIS_URL$|AWS_|npm_lifecycle)/.test(name),
  );
  return { ...Object.fromEntries(kept), AWS_EC2_METADATA_DISABLED: "true" };
}

/** What the processes wrote since the last call. */
export function takeOutput(): string {
  const taken = output;
  output = "";
  return taken;
}

export async function cleanUp(): Promise<void> {
  await Promise.all([...children].map(kill));
  await Promise.all(folders.splice(0).map((folder) => rm(folder, { recursive: true, force: true, maxRetries: 3 })));
}
