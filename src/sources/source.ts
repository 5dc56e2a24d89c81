import type { Stores } from "../catalog/stores.js";
import type { ZipEntry } from "../formats/compression/zip.js";
import type { ByteReader, Format, FormatSettings } from "../formats/format.js";

export interface SourceContext {
  stores: Stores;
  project: string;
}

/** One input of a batch job, pinned so that every split and every retry reads the same content. Plain JSON. */
export interface PinnedInput<Ref = unknown> {
  name: string;
  /** As stored. It decides how the job is split, and measures its progress. */
  size: number;
  settings: FormatSettings;
  /** Equal for equal content, where the source can tell without reading it. */
  digest?: string;
  /** Why it cannot be read, if that is already known. */
  error?: string;
  /** Why it is not read at all. */
  skipped?: string;
  /** Where it is a file in the zip archive that `ref` leads to. */
  entry?: ZipEntry;
  /** Whatever `open` needs. */
  ref: Ref;
}

/** Where the records of a batch job come from. `Spec` is the job's `source`. */
export interface BatchSource<Spec, Ref> {
  /**
   * Runs when a job is posted, and reads no record. Throws a 400 for what is already known to be wrong. May pin the
   * inputs now, and then keeps them for the job `holder`, if there is one.
   */
  accept(context: SourceContext, spec: Spec, holder?: string): Promise<PinnedInput<Ref>[] | undefined>;

  /** Runs once for each attempt, unless `accept` has pinned the inputs. Throws `Outage` if the source is away. */
  pin?(context: SourceContext, spec: Spec): Promise<PinnedInput<Ref>[]>;

  /** The stored bytes from `start`. Reading throws `FileError` if the input is gone or is no longer what was pinned. */
  open(context: SourceContext, input: PinnedInput<Ref>, start: number): ByteReader;

  /** For a source whose inputs are not files in one of the formats. The inputs that it is given carry their `ref`. */
  format?(context: SourceContext): Format;
}
