/** A record as its source had it: all that a reject needs in order to be found, and replayed once the source is gone. */
export interface Origin {
  sourceName: string;
  /** The record's own bytes, with no line end. */
  raw: Uint8Array;
  /** How to read `raw` again, such as the file's header and encoding: JSON that only the record's format interprets. */
  layout: string;
  recordNumber?: number;
  lineNumber?: number;
  byteOffset?: number;
  partition?: number;
  offset?: number;
  /** What came with a message beside its value, such as its key, headers and timestamp, as JSON. */
  envelope?: string;
}
