import type { Schemas } from "tallyhouse/client/client";

/** A reject's record as text. Bytes that are not UTF-8 are read in the job's encoding, or else shown as �. */
export function recordText({ raw, rawEncoding }: Schemas["Reject"], format?: Schemas["FormatSettings"]): string {
  if (rawEncoding === "utf8") return raw;
  const bytes = Uint8Array.from(atob(raw), (character) => character.charCodeAt(0));
  try {
    return new TextDecoder(format?.encoding).decode(bytes);
  } catch {
    // The service knows more encodings than a browser does.
    return new TextDecoder().decode(bytes);
  }
}

/** How the job read its records, with what it inferred. */
export function formatOf(spec: Schemas["JobSpec"] | undefined): Schemas["FormatSettings"] | undefined {
  const format = spec && "source" in spec ? spec.source.formatSettings : undefined;
  return format?.valueFormat ?? format;
}
