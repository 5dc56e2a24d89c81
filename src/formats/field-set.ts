import { FileError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import type { Field } from "../contract/values.js";
import { looseName } from "./csv/names.js";

const MOST_IGNORED = 100;

export interface WantedField extends Field {
  /** A file whose header lacks it is not the file that was meant. */
  declared?: boolean;
  /** Its type was inferred, so a value that the type would round is an error rather than what was asked for. */
  inferred?: boolean;
}

/** Decides on a field that nobody asked for: undefined to read it as a string, or a sentence that says why not. */
export type Admission = (name: string, admitted: Field[]) => string | undefined;

/** The fields to read from a source, and what the source turned out to have. One name may be wanted in several types. */
export class FieldSet {
  readonly fields: WantedField[];
  readonly seen = new Set<string>();
  readonly ignored = new Set<string>();
  #wanted: number;
  #names: Set<string>;
  #unread: Set<string>;

  /** `unread` names fields that are left out on purpose. Without `admission`, any other is ignored, and noted. */
  constructor(
    wanted: WantedField[],
    unread: string[] = [],
    readonly admission?: Admission,
    /** The fields are read in order to infer their types. */
    readonly sampled: boolean = false,
  ) {
    this.fields = [...wanted];
    this.#wanted = wanted.length;
    this.#names = new Set(wanted.map(({ name }) => name));
    this.#unread = new Set(unread);
  }

  /** The fields that were admitted. */
  get late(): Field[] {
    return this.fields.slice(this.#wanted);
  }

  wants(name: string): boolean {
    return this.#names.has(name);
  }

  /** Whether a field that is not wanted may be admitted once a sound record has it. If not, it is noted as ignored. */
  considers(name: string): boolean {
    if (this.#unread.has(name)) return false;
    if (!this.admission && this.ignored.size < MOST_IGNORED) this.ignored.add(name);
    return this.admission !== undefined;
  }

  /** Adds a late field, or says why it cannot be. */
  admit(name: string): string | undefined {
    const refusal = this.admission?.(name, this.late);
    if (refusal === undefined) this.fields.push({ name, type: "string" });
    return refusal;
  }

  /** The field that each name of a header stands for: letter case, spaces and underscores do not matter. */
  matchHeader(header: string[]): string[] {
    const known = new Set([...this.fields.map(({ name }) => name), ...this.#unread]);
    const present = new Set(header);
    const unmatched = new Map([...known].filter((name) => !present.has(name)).map((name) => [looseName(name), name]));
    return header.map((name) => {
      const match = known.has(name) ? undefined : unmatched.get(looseName(name));
      if (match !== undefined) unmatched.delete(looseName(name));
      return match ?? name;
    });
  }

  /** Throws if a matched header lacks a declared field, which would otherwise load as a column of nulls. */
  requireDeclared(header: string[]): void {
    const present = new Set(header);
    const missing = this.fields.find(({ name, declared }) => declared && !present.has(name));
    if (!missing) return;
    const others = header.filter((name) => !this.fields.some((field) => field.name === name));
    const advice =
      didYouMean(missing.name, others) || " If the file has no header, list its fields in formatSettings.columns.";
    throw new FileError(`The header has no field "${missing.name}".${advice}`);
  }
}
