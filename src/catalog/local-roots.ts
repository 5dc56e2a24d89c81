import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { badArgument, type RequestError } from "../contract/errors.js";
import type { StoreSettings } from "./stores.js";

type Places = Pick<StoreSettings, "localRoots" | "dataFolder" | "storage">;

/**
 * The real path of a `directory` connection's folder, or a 400 if it is outside the allowed roots. The folder need not
 * exist. Links can change, so call this at each use, not only when the connection is saved.
 */
export async function resolveFolder(places: Places, path: string): Promise<string> {
  const { localRoots } = places;
  if (localRoots.length === 0) {
    throw refuse("No folder is allowed. Start the service with TALLYHOUSE_LOCAL_ROOTS set to those that may be used.");
  }
  if (!isAbsolute(path)) throw refuse("It must be an absolute path.");
  const real = await confine(places, localRoots, path);
  if (real === undefined)
    throw refuse("It must be inside one of TALLYHOUSE_LOCAL_ROOTS, and outside the service's own data.");
  return real;
}

/** The real path of `name` in a resolved folder, or undefined if it leads out of it. It need not exist. */
export function resolveInside(places: Places, folder: string, name: string): Promise<string | undefined> {
  return confine(places, [folder], resolve(folder, name));
}

async function confine({ dataFolder, storage }: Places, roots: string[], path: string): Promise<string | undefined> {
  const real = await resolveLinks(resolve(path));
  const isInAny = async (folders: string[]): Promise<boolean> => {
    const resolved = await Promise.all(folders.map((folder) => resolveLinks(resolve(folder))));
    return resolved.some((folder) => folder !== undefined && contains(folder, real!));
  };
  // A root may enclose the service's own folders, which hold its keys and every project's tables.
  const own = storage.startsWith("s3://") ? [dataFolder] : [dataFolder, storage];
  return real !== undefined && (await isInAny(roots)) && !(await isInAny(own)) ? real : undefined;
}

/** Undefined if it cannot be known where the path leads, as with a link to nothing. */
async function resolveLinks(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    const isAbsent = (error as NodeJS.ErrnoException).code === "ENOENT" && !(await lstat(path).catch(() => false));
    const parent = isAbsent ? await resolveLinks(dirname(path)) : undefined;
    return parent && join(parent, basename(path));
  }
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

function refuse(message: string): RequestError {
  return badArgument({ message, target: "path" });
}
