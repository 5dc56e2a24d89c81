import { createHash } from "node:crypto";
import { accessSync, constants, createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Tallyhouse } from "../client/client.js";
import { undefinedOn } from "../client/errors.js";
import { findUpload } from "../client/uploads.js";
import { splitFileName } from "../contract/file-names.js";
import { diskFile } from "./disk-file.js";
import { badUsage } from "./exit.js";
import { progressBar, showProgress } from "./terminal.js";

/** Called before anything is started, so that a slip in the last name does not leave half the files loaded. */
export function checkFiles(paths: string[]): void {
  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw badUsage(`There is no file ${path}.`);
    if (stats.isDirectory())
      throw badUsage(`${path} is a folder. Name its files, such as ${path.replace(/\/$/, "")}/*.csv.`);
    if (!stats.isFile()) throw badUsage(`${path} is not a regular file. Save its content to one first.`);
    accessSync(path, constants.R_OK);
  }
}

/**
 * The name of an upload with this file's content. One that is there already is used again, and one with other content
 * is left alone, since someone may be about to post a job for it.
 */
export async function ensureUploaded(client: Tallyhouse, path: string): Promise<string> {
  const { stem, extensions } = splitFileName(path);
  let digest: string | undefined;
  const showUpload = (share: number): void => showProgress(`${progressBar(share)}  uploading ${path}`);
  for (let name = stem + extensions, clashes = 0; ;) {
    const existing = await findUpload(client, name);
    if (existing) {
      showProgress(`Comparing ${path} with the upload of that name`);
      digest ??= await md5(path);
      if (existing.digest.hash === digest) return name;
      name = `${stem}-${digest.slice(0, 8)}${"_".repeat(clashes++)}${extensions}`;
    } else {
      // A 409 means that another command took the name just now.
      const upload = await client.upload(name, diskFile(path, name, showUpload)).catch(undefinedOn(409));
      if (upload) return upload.name;
    }
  }
}

async function md5(path: string): Promise<string> {
  const hash = createHash("md5");
  await pipeline(createReadStream(path, { highWaterMark: 1024 * 1024 }), hash);
  return hash.digest("hex");
}
