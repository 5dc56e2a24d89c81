import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { resolveInside } from "../../catalog/local-roots.js";
import { badArgument, Outage } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { folderOf, leadsOut } from "../../sources/directory.js";
import { errorCode } from "../../storage/disk.js";
import { asFile } from "./payloads.js";
import type { RejectTarget } from "./target.js";

const OUTSIDE = "The prefix must be relative to the connection's folder, and stay in it.";

export const DIRECTORY_TARGET: RejectTarget<Schemas["DirectoryRejectTarget"]> = {
  async check(context, { connectionName, prefix = "" }, at) {
    await folderOf(context, connectionName, `${at}.connectionName`);
    if (leadsOut(prefix)) throw badArgument({ target: `${at}.prefix`, message: OUTSIDE });
  },

  async send(delivery, { connectionName, prefix }) {
    const { name, content } = asFile(delivery, prefix);
    const path = await resolveInside(
      delivery.stores.settings,
      await folderOf(delivery, connectionName, "connectionName"),
      name,
    );
    if (path === undefined) throw new Outage(`The file cannot be placed. ${OUTSIDE}`);
    // Whoever watches the folder never sees half a file.
    const draft = join(dirname(path), `.${randomUUID()}`);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeSynced(draft, "wx", content);
      await rename(draft, path);
      await writeSynced(dirname(path), "r");
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw new Outage(`The folder cannot be written to (${errorCode(error)}).`);
    }
  },
};

async function writeSynced(path: string, flags: string, content?: Buffer): Promise<void> {
  const file = await open(path, flags);
  try {
    if (content) await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}
