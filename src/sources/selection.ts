import { createHash } from "node:crypto";
import picomatch from "picomatch";
import { badArgument } from "../contract/errors.js";
import type { Schemas } from "../contract/schemas.js";
import { settingsFor } from "../formats/formats.js";
import type { PinnedInput } from "./source.js";

/** A plan names every input, and is held in memory whole. */
const MOST_OBJECTS = 100_000;

/** What Spark and Hadoop leave beside the files that they write. */
const MARKER = /(^|\/)_(SUCCESS|metadata|common_metadata|(started|committed)_\d+)$|_\$folder\$$/;

const WAYS = ["objects", "prefixes", "uris", "pattern"] as const;

export type Selection = Schemas["ObjectSelection"] & Schemas["SourceBase"];

/** A file of a connection. `version` changes when its content does. */
export interface FoundObject {
  key: string;
  size: number;
  version: string;
  /** Why it cannot be read, although it is listed. */
  error?: string;
}

/** The files that a connection reaches, by `/`-separated keys that are relative to it. */
export interface ObjectStore {
  /** Tells this store from every other. */
  location: string;
  /** The object, or a sentence that says why it cannot be read. */
  find(key: string): Promise<FoundObject | string>;
  /** Every object whose key starts with `prefix`, in any order. */
  list(prefix: string): AsyncIterable<FoundObject>;
  /** Undefined if the URI is not one of this store's. */
  keyOf(uri: string): string | undefined;
}

/** Throws a 400 unless the source selects its files in exactly one way, and only files of its store. */
export function checkSelection(selection: Selection, store: ObjectStore): void {
  if (WAYS.filter((way) => selection[way]?.length).length !== 1) {
    throw badArgument({ target: "source", message: `Give exactly one of ${WAYS.join(", ")}.` });
  }
  if (selection.pattern) matcherOf(selection.pattern);
  const foreign = (selection.uris ?? []).flatMap((uri, index) =>
    store.keyOf(uri) === undefined
      ? [{ target: `source.uris[${index}]`, message: `It must start with ${store.location}.` }]
      : [],
  );
  if (foreign.length > 0) throw badArgument(...foreign);
}

/** Each selected file once: named ones in the order given, listed ones by name. */
export async function pinSelection(selection: Selection, store: ObjectStore): Promise<PinnedInput<FoundObject>[]> {
  const named = [...(selection.objects ?? []), ...(selection.uris ?? []).map((uri) => store.keyOf(uri) ?? uri)];
  const found = new Map<string, FoundObject | string>();
  for (let start = 0; start < named.length; start += 32) {
    const keys = named.slice(start, start + 32);
    const objects = await Promise.all(keys.map((key) => store.find(key)));
    objects.forEach((object, index) => found.set(typeof object === "string" ? keys[index]! : object.key, object));
  }
  for (const object of await listSelected(selection, store)) found.set(object.key, object.error ?? object);

  return [...found].map(([key, object]) => {
    const settings = settingsFor(key, selection.formatSettings);
    if (typeof object === "string")
      return { name: key, size: 0, settings, error: object, ref: { key, size: 0, version: "" } };
    const digest = createHash("sha256")
      .update(JSON.stringify([store.location, key, object.size, object.version]))
      .digest("hex");
    return { name: key, size: object.size, settings, digest, ref: object };
  });
}

/** Whether a prefix or the pattern would select a file with this key. */
export function wouldList(selection: Selection, key: string): boolean {
  return searchesOf(selection).some(({ prefix, matches }) => key.startsWith(prefix) && matches(key));
}

/** As in a shell, a name that starts with a dot is listed only where the prefix or the pattern spells the dot out. */
function searchesOf({ prefixes = [], pattern }: Selection): { prefix: string; matches(key: string): boolean }[] {
  return pattern
    ? [{ prefix: /^[^*?[{(!@+\\]*/.exec(pattern)![0], matches: matcherOf(pattern) }]
    : prefixes.map((prefix) => ({
        prefix,
        matches: (key: string): boolean => !`/${key}`.includes("/.", prefix.length),
      }));
}

function matcherOf(pattern: string): (key: string) => boolean {
  try {
    return picomatch(pattern, { nonegate: true });
  } catch (error) {
    throw badArgument({
      target: "source.pattern",
      message: `It cannot be used as a glob. ${(error as Error).message}.`,
    });
  }
}

async function listSelected(selection: Selection, store: ObjectStore): Promise<FoundObject[]> {
  const objects: FoundObject[] = [];
  for (const { prefix, matches } of searchesOf(selection)) {
    for await (const object of store.list(prefix)) {
      if (matches(object.key) && !MARKER.test(object.key) && objects.push(object) > MOST_OBJECTS) {
        throw badArgument({
          target: "source",
          message: `It selects more than ${MOST_OBJECTS} files. Load them in several jobs.`,
        });
      }
    }
  }
  return objects.sort((a, b) => (a.key < b.key ? -1 : 1));
}
