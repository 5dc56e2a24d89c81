import { constants, type BigIntStats, type Dirent } from "node:fs";
import { open, readdir, stat, type FileHandle } from "node:fs/promises";
import { join, posix } from "node:path";
import { unescape } from "node:querystring";
import { pathToFileURL } from "node:url";
import { resolveFolder, resolveInside } from "../catalog/local-roots.js";
import { badArgument, FileError, Outage } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { asDiskOutage, errorCode, unlessMissing } from "../storage/disk.js";
import { namedConnection } from "./connections.js";
import { checkSelection, pinSelection, type FoundObject, type ObjectStore } from "./selection.js";
import type { BatchSource, SourceContext } from "./source.js";

const OUTSIDE = "It leads out of the connection's folder.";

/** What Node.js lists in place of bytes that are not UTF-8. No file can then be found under that name. */
const UNDECODED = "\uFFFD";

/** Files on the workers' own machine, pinned by size and time of change. */
export const DIRECTORY: BatchSource<Schemas["DirectorySource"], FoundObject & { folder?: string }> = {
  async accept(context, spec) {
    checkSelection(spec, folderStore(context, await folderOf(context, spec.connectionName, "source.connectionName")));
    const paths = {
      objects: spec.objects ?? [],
      prefixes: spec.prefixes ?? [],
      pattern: spec.pattern ? [spec.pattern] : [],
    };
    const [way] = Object.entries(paths).find(([, names]) => names.some(leadsOut)) ?? [];
    if (way)
      throw badArgument({
        target: `source.${way}`,
        message: "A path must be relative to the connection's folder, and stay in it.",
      });
    return undefined;
  },

  async pin(context, spec) {
    const folder = await folderOf(context, spec.connectionName, "source.connectionName");
    const inputs = await pinSelection(spec, folderStore(context, folder));
    return inputs.map((input) => ({ ...input, ref: { ...input.ref, folder } }));
  },

  open({ stores }, { ref }, start) {
    let position = start;
    let opening: Promise<FileHandle> | undefined;
    const openFile = async (): Promise<FileHandle> => {
      const path = await resolveInside(stores.settings, ref.folder!, ref.key);
      if (path === undefined) throw new FileError(OUTSIDE);
      return open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    };
    return {
      async read(target) {
        try {
          const file = await (opening ??= openFile());
          const { bytesRead } = await file.read(target, 0, target.length, position);
          if (versionOf(await file.stat({ bigint: true })) !== ref.version)
            throw new FileError("The file changed while it was being loaded.");
          position += bytesRead;
          return bytesRead;
        } catch (error) {
          throw error instanceof FileError ? error : new FileError(explain(error));
        }
      },
      close: async () => (await opening?.catch(() => undefined))?.close(),
    };
  },
};

export function leadsOut(path: string): boolean {
  return path.startsWith("/") || path.includes("\0") || path.split("/").includes("..");
}

/** The real path of a `directory` connection's folder. */
export async function folderOf(context: SourceContext, connectionName: string, target: string): Promise<string> {
  const { path } = await namedConnection(context, connectionName, ["directory"], target);
  return resolveFolder(context.stores.settings, path);
}

function versionOf({ size, mtimeNs }: BigIntStats): string {
  return `${size} ${mtimeNs}`;
}

/** Throws if the disk is at fault, and not the file. */
function explain(error: unknown): string {
  const outage = asDiskOutage(error);
  if (outage instanceof Outage) throw outage;
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR" ? "There is no such file." : `The file cannot be opened (${code}).`;
}

/** A folder that cannot be listed is not passed over, since its files would go unloaded without a sign. */
async function entriesIn(folder: string, below: string): Promise<Dirent[]> {
  try {
    const listing = readdir(join(folder, below), { withFileTypes: true });
    return (await (below.includes(UNDECODED) ? listing : unlessMissing(listing))) ?? [];
  } catch (error) {
    if (error instanceof Outage) throw error;
    const remedy = below.includes(UNDECODED) ? "Give it a name in UTF-8" : "Let the service read it";
    const advice = `${remedy}, or select files outside it with prefixes or objects.`;
    const message = `The folder "${below || "."}" cannot be listed (${errorCode(error)}). ${advice}`;
    throw badArgument({ target: "source", message });
  }
}

function folderStore({ stores }: SourceContext, folder: string): ObjectStore {
  const location = `${pathToFileURL(folder).href}/`;

  async function find(name: string): Promise<FoundObject | string> {
    const key = posix.normalize(name);
    const path = await resolveInside(stores.settings, folder, key);
    if (path === undefined) return OUTSIDE;
    const found = await stat(path, { bigint: true }).catch(explain);
    if (typeof found === "string") return found;
    return found.isFile()
      ? { key, size: Number(found.size), version: versionOf(found) }
      : "It is not a file. To load a folder, name it in prefixes.";
  }

  /** Links to files inside the folder count. Links to folders are not followed, since they can loop. */
  async function* list(
    prefix: string,
    below: string = prefix.slice(0, prefix.lastIndexOf("/") + 1),
  ): AsyncGenerator<FoundObject> {
    if ((await resolveInside(stores.settings, folder, below)) === undefined) return;
    for (const entry of await entriesIn(folder, below)) {
      const key = below + entry.name;
      if (!key.startsWith(prefix)) continue;
      const found = entry.isDirectory() ? undefined : await find(key);
      if (found === undefined) yield* list(prefix, `${key}/`);
      else if (typeof found !== "string") yield found;
      else if (key.includes(UNDECODED)) yield { key, size: 0, version: "", error: "Its name is not UTF-8. Rename it." };
    }
  }

  function keyOf(uri: string): string | undefined {
    const href = URL.canParse(uri) ? new URL(uri).href : "";
    const key = href.startsWith(location) ? unescape(href.slice(location.length)) : undefined;
    return key === undefined || leadsOut(key) ? undefined : key;
  }

  return { location, find, list, keyOf };
}
