import type { Schemas } from "tallyhouse/client/client";

export interface Choosing {
  /** `name` is what the table is named after, unless the user says otherwise. */
  onChoose: (source: Schemas["Source"], name: string) => void;
}
