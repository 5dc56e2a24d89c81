import { LIMITS } from "../../contract/limits.js";
import type { FieldSet } from "../field-set.js";
import { FieldColumn, type ColumnHost } from "./field-column.js";
import { MISSING, NULL, SLOT_STRIDE } from "./tokens.js";

export const MOST_SLOTS = LIMITS.columns * 2;

/** Takes the tokens that nobody reads. */
const IGNORED = 0;

/** A field's place among a block's tokens. */
interface Slot {
  name: string;
  /** None while the field is unknown and no sound record has had it. */
  columns: FieldColumn[];
  refusal?: string;
}

/** Routes the tokens of each field name to the columns that read it, and makes columns for fields that turn up late. */
export class Slots {
  /** By field index. */
  readonly columns: FieldColumn[] = [];
  /** How many fields have a slot and no column. */
  unknown = 0;
  #slots: Slot[] = [];
  #byName = new Map<string, number>();

  constructor(
    readonly host: ColumnHost,
    readonly fields: FieldSet,
  ) {
    this.#add({ name: "", columns: [] });
    fields.fields.forEach(({ name }, field) => {
      if (!this.#byName.has(name)) this.#byName.set(name, this.#add({ name, columns: [] }));
      this.#addColumn(this.#slots[this.#byName.get(name)!]!, field, 0);
    });
  }

  slotFor(name: string): number {
    let slot = this.#byName.get(name);
    if (slot === undefined) {
      if (!this.fields.considers(name)) return IGNORED;
      if (this.#slots.length === MOST_SLOTS) return MOST_SLOTS - 1;
      const crowded = this.#slots.length === MOST_SLOTS - 1;
      const refusal = crowded
        ? `The records have more fields than the ${LIMITS.columns} columns that a table can hold.`
        : undefined;
      this.#byName.set(name, (slot = this.#add({ name, columns: [], refusal })));
      this.unknown++;
    }
    this.fields.seen.add(name);
    return slot;
  }

  /** How many unknown fields the block's record at `cursor` has. */
  unknownIn(cursor: number): number {
    const { tokens } = this.host;
    const isUnknown = ({ columns }: Slot, slot: number): boolean =>
      slot !== IGNORED && columns.length === 0 && tokens[slot * SLOT_STRIDE + cursor + 1] !== MISSING;
    return this.#slots.filter(isUnknown).length;
  }

  /** Whether that record has a field for which no slot was left. */
  overflows(cursor: number): boolean {
    return (
      this.#slots.length === MOST_SLOTS && this.host.tokens[(MOST_SLOTS - 1) * SLOT_STRIDE + cursor + 1] !== MISSING
    );
  }

  /** Forgets the tokens of the block's record at `cursor`. */
  clear(cursor: number): void {
    const { tokens } = this.host;
    for (let slot = 1; slot < this.#slots.length; slot++) tokens[slot * SLOT_STRIDE + cursor + 1] = MISSING;
  }

  /** Moves the block's tokens into the columns, as records `from` to `to`. */
  drain(from: number, to: number): void {
    for (let index = 1; index < this.#slots.length; index++) {
      const slot = this.#slots[index]!;
      const token = index * SLOT_STRIDE;
      if (slot.columns.length === 0) this.#considerLate(slot, token, from, to);
      for (const column of slot.columns) column.append(token, from, to);
      this.host.tokens.fill(0, token, token + (to - from) * 2);
    }
  }

  #considerLate(slot: Slot, token: number, from: number, to: number): void {
    for (let record = from; record < to; record++, token += 2) {
      const shape = this.host.tokens[token + 1];
      if (shape === MISSING) continue;
      slot.refusal ??= this.fields.admit(slot.name);
      if (slot.refusal === undefined) {
        this.unknown--;
        return this.#addColumn(slot, this.fields.fields.length - 1, from);
      }
      if (shape !== NULL) this.host.addFlaw(record, { code: "InvalidValue", message: slot.refusal, value: slot.name });
    }
  }

  #add(slot: Slot): number {
    const index = this.#slots.push(slot) - 1;
    this.host.tokens.fill(0, index * SLOT_STRIDE, (index + 1) * SLOT_STRIDE);
    return index;
  }

  #addColumn(slot: Slot, field: number, filled: number): void {
    slot.columns.push((this.columns[field] = new FieldColumn(this.host, field, this.fields.fields[field]!, filled)));
  }
}
