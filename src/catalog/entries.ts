const VERSION = 1;

/** An entry of the catalog as it is stored: JSON with the version of its format. */
export function encodeEntry(entry: object): string {
  return JSON.stringify({ formatVersion: VERSION, ...entry });
}

export function decodeEntry<T>(text: string): T {
  const { formatVersion, ...entry } = JSON.parse(text) as { formatVersion: number };
  if (formatVersion > VERSION) {
    throw new Error(`The catalog has an entry in format ${formatVersion}, from a newer Tallyhouse. Upgrade this one.`);
  }
  return entry as T;
}

export function sortedByName<T extends { name: string }>(entries: T[]): T[] {
  return entries.toSorted((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
}
