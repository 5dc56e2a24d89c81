import type { KeptRecords } from "../../rejects/kept.js";
import type { FormatSettings } from "../format.js";
import type { SchemaFinder } from "./codec.js";
import { isBinary, valueSettings } from "./codecs.js";
import { unpackEnvelope, type Message } from "./message.js";
import { MessageReader } from "./reader.js";

/** A message as its reject has kept it, ready to be read again. */
export interface KeptMessage {
  reader: MessageReader;
  message: Message;
}

/** Gives a function that makes messages of kept records, by row. It gives none if they came from files. */
export function keptMessages(
  settingsOf: (layout: string) => FormatSettings,
  findSchema: SchemaFinder,
): (kept: KeptRecords, corrections: Record<number, string>) => Promise<KeptMessage[]> {
  const readers = new Map<string, Promise<MessageReader>>();
  const readerFor = (layout: string, corrected: boolean): Promise<MessageReader> => {
    const key = `${corrected} ${layout}`;
    if (!readers.has(key))
      readers.set(
        key,
        MessageReader.open(corrected ? asCorrected(settingsOf(layout)) : settingsOf(layout), findSchema),
      );
    return readers.get(key)!;
  };

  return async (kept, corrections) => {
    if (kept.count === 0 || kept.content(0).envelope === undefined) return [];
    const all: KeptMessage[] = [];
    for (let row = 0; row < kept.count; row++) {
      const { raw, layout, envelope } = kept.content(row);
      const correction = corrections[kept.number(row)];
      const value = correction === undefined ? raw : Buffer.from(correction);
      const message = { ...unpackEnvelope(envelope!), offset: kept.position(row).offset!, value };
      all.push({ reader: await readerFor(layout, correction !== undefined), message });
    }
    for (const reader of new Set(all.map((each) => each.reader)))
      await reader.learn(() => all.filter((each) => each.reader === reader).map(({ message }) => message));
    return all;
  };
}

/** A correction is text in UTF-8, and JSON where the value was binary. */
function asCorrected(settings: FormatSettings): FormatSettings {
  const before = valueSettings(settings);
  const value: FormatSettings = isBinary(before) ? { format: "nd-json" } : { ...before, encoding: undefined };
  return settings.format === "kafka" ? { ...settings, valueFormat: value } : value;
}
