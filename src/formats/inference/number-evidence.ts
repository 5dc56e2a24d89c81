import type { ValueType } from "../../contract/values.js";
import { numberPattern, THOUSANDS_MARKS, type NumberMarks } from "../csv/number-spelling.js";
import type { SampledField } from "../format.js";
import { epochOf, isUnit, type Epoch } from "./epochs.js";

const WHOLE_NUMBER = /^\s*[-+]?\d+\s*$/;
/** Postal codes, account numbers and telephone numbers: a number would lose what they start with. */
const CODE = /^\s*([-+]?0\d|\+\d{7})/;
/** Grouped like a number, but as likely a list, a telephone number or an IP address. */
const GROUPED_CODE = /^\s*([1-9]\d\d(\D[1-9]\d\d)+|\d+(\.[0-2]\d\d){3})\s*$/;
const DECORATED = /^\s*[-+−(]?\s*\p{Sc}?\s*[-−]?\p{Nd}[\p{Nd}.,'’\s]*([eE][-+]?\d+)?(\p{Sc}|[%)-])?\s*$/u;
const DECORATION = /[\p{Sc}%(−]|-\s*$/u;

/** Why a field that looks like numbers or times is text. `misses` counts the values that are in the way. */
export interface Doubt {
  kind: "separators" | "grouped codes" | "decorated" | "some numbers" | "some times" | "too long" | "quoted";
  misses: number;
}

/** What the sampled values of one field say about it as a field of numbers. */
export class NumberEvidence {
  #count = 0;
  #hasFraction = false;
  #isCode = false;
  #isTooLong = false;
  #changesAsDouble = false;
  #grouped = { codes: 0, numbers: 0 };
  #misses = { separators: 0, decorated: 0 };
  #epochs = new Map<Epoch, number>();

  addWhole(value: bigint, count: number, isCode: boolean): void {
    const rounded = Number(value);
    this.#add(rounded, count, isCode);
    this.#changesAsDouble ||=
      !Number.isSafeInteger(rounded) && !(Number.isFinite(rounded) && BigInt(rounded) === value);
  }

  addFraction(value: number, count: number, isCode: boolean): void {
    this.#add(value, count, isCode);
    this.#hasFraction = true;
  }

  /** Weighs text that `convert` has judged, and gives false if it is no number. */
  addText(text: string, count: number, fits: ValueType | undefined): boolean {
    if (WHOLE_NUMBER.test(text)) {
      this.addWhole(BigInt(text), count, CODE.test(text));
      this.#isTooLong ||= fits !== "long";
    } else if (fits === "long" || fits === "double") this.addFraction(Number(text), count, CODE.test(text));
    else return false;
    return true;
  }

  noteRespelt(text: string, { decimalSeparator = "." }: NumberMarks): void {
    if (!numberPattern(decimalSeparator).test(text)) this.#grouped[GROUPED_CODE.test(text) ? "codes" : "numbers"]++;
  }

  /** Weighs a value that is no number as it stands. */
  addMiss(text: string, count: number, isCell: boolean): void {
    if (!DECORATED.test(text)) return;
    const fits = (decimal: "." | ","): boolean =>
      THOUSANDS_MARKS.some((mark) => numberPattern(decimal, mark).test(text));
    if (DECORATION.test(text)) this.#misses.decorated += count;
    else if (isCell && (fits(".") || fits(","))) this.#misses.separators += count;
  }

  conclude(filled: number, isUsual: (count: number) => boolean): Pick<SampledField, "type" | "epoch" | "doubt"> {
    const text = (kind: Doubt["kind"], misses = filled - this.#count): ReturnType<typeof this.conclude> => ({
      type: "string",
      doubt: { kind, misses },
    });
    const { separators, decorated } = this.#misses;
    if (this.#isCode || (this.#count + separators + decorated) * 2 <= filled) return { type: "string" };
    if (!isUsual(this.#count))
      return text(separators > 0 ? "separators" : decorated > 0 ? "decorated" : "some numbers");
    if (this.#grouped.codes > 0 && this.#grouped.numbers === 0) return text("grouped codes");
    if (this.#isTooLong || (this.#hasFraction && this.#changesAsDouble)) return text("too long");
    return { type: this.#hasFraction ? "double" : "long", epoch: this.#epoch(isUsual) };
  }

  #add(value: number, count: number, isCode: boolean): void {
    this.#count += count;
    this.#isCode ||= isCode;
    const epoch = epochOf(value);
    if (epoch) this.#epochs.set(epoch, (this.#epochs.get(epoch) ?? 0) + count);
  }

  #epoch(isUsual: (count: number) => boolean): Epoch | undefined {
    const counts = [...this.#epochs];
    const inUnits = counts.reduce((sum, [epoch, count]) => sum + (isUnit(epoch) ? count : 0), 0);
    return counts.find(([, count]) => isUsual(count))?.[0] ?? (isUsual(inUnits) ? "mixed units" : undefined);
  }
}
