import type { ValueType } from "../../contract/values.js";
import type { Bytes, Memory } from "../../engine/columns/memory.js";
import { isNumberKind, NumberVector, TextVector, type Vector } from "../../engine/columns/vectors.js";
import type { Flaw } from "../batch.js";
import { respellNumber, type NumberMarks } from "../csv/number-spelling.js";
import { unescapeCell } from "../csv/tokenizer.js";
import type { WantedField } from "../field-set.js";
import { unescapeString } from "../json/syntax.js";
import { copyDoubles, copyLongs, copyNewTexts, copyTimestamps, ShortTexts } from "./quick-columns.js";
import { plainBoolean, plainDouble, plainLong } from "./shortcuts.js";
import { tokensToRetype } from "./stored-types.js";
import {
  CELL,
  ESCAPED_CELL,
  isEscaped,
  JSON_ESCAPED,
  JSON_SCALAR,
  JSON_STRING,
  KIND_BITS,
  KIND_MASK,
  NULL,
} from "./tokens.js";

const SCALAR_TEXTS = new Set<ValueType>(["boolean", "timestamp", "json"]);

const HALF_A_CHARACTER = "The text {value} escapes half of a surrogate pair, which is not a character.";
const STRAY_POINT = 'Cannot read {value} as a number, since the decimal separator is ",".';

/** How a file spells values. */
export interface Spelling extends NumberMarks {
  listDelimiter?: string;
  /** Where the record is JSON that stands for one of a typed format: the type that each field had there. */
  types?: [name: string, type: ValueType][];
}

/** What a column needs of its batch. */
export interface ColumnHost {
  readonly memory: Memory;
  readonly window: Bytes;
  readonly tokens: Int32Array;
  readonly capacity: number;
  readonly doubtful: Uint8Array;
  readonly spelling: Spelling;
  readonly sampled: boolean;
  /** Room to unescape a token in. */
  scratch(size: number): Bytes;
  addFlaw(record: number, flaw: Flaw): void;
}

/** Turns the tokens of one field into a column of its type, and sets aside as text those that are not plain. */
export class FieldColumn {
  readonly vector: Vector;
  doubts: TextVector | undefined;
  /** Tokens that are set aside to be read as the type that their format stored, by that type. */
  readonly retyped = new Map<ValueType, TextVector>();
  /** For a string column of a sample, how many tokens there were of each kind. */
  readonly kinds = new Int32Array(KIND_MASK + 1);

  readonly type: ValueType;
  #name: string;
  #short: ShortTexts | undefined;
  #stored: { types?: Spelling["types"]; type?: ValueType; tokens?: "all" | "unusual" } = {};

  constructor(
    readonly host: ColumnHost,
    readonly field: number,
    { name, type }: WantedField,
    filled: number,
  ) {
    this.type = type;
    this.#name = name;
    const { memory, capacity } = host;
    this.vector = isNumberKind(type)
      ? new NumberVector(type, memory, capacity)
      : new TextVector("string", memory, capacity);
    this.vector.setNulls(0, filled);
  }

  get textBytes(): number {
    return this.vector instanceof TextVector ? this.vector.dictionary.size : 0;
  }

  /** Appends rows `from` to `to`, whose tokens start at `token`. */
  append(token: number, from: number, to: number): void {
    this.doubts?.setNulls(from, to);
    for (const tokens of this.retyped.values()) tokens.setNulls(from, to);
    const { types } = this.host.spelling;
    if (types !== this.#stored.types) this.#findStoredType(types);
    const { vector } = this;
    if (this.#stored.tokens === "all") this.#doubtAll(token, from, to);
    else if (vector instanceof NumberVector) this.#appendNumbers(vector, token, from, to);
    else if (this.type === "string") this.#appendStrings(vector, token, from, to);
    else this.#appendOthers(vector, token, from, to);
  }

  #findStoredType(types: Spelling["types"]): void {
    const type = types?.find(([name]) => name === this.#name)?.[1];
    this.#stored = { types, type, tokens: type && tokensToRetype(type, this.type) };
  }

  #doubtAll(token: number, from: number, to: number): void {
    const { tokens } = this.host;
    this.vector.setNulls(from, to);
    for (let row = from; row < to; row++, token += 2)
      if (tokens[token + 1]! >> KIND_BITS > 0) this.#doubt(row, to, tokens[token]!, tokens[token + 1]!);
  }

  #appendNumbers(vector: NumberVector, token: number, from: number, to: number): void {
    const { tokens, window } = this.host;
    const { kind } = vector;
    const base = token - from * 2;
    for (let row = from; row < to; row++) {
      if (kind === "long") row = copyLongs(tokens, base, vector, row, to);
      else if (kind === "double") row = copyDoubles(tokens, base, vector, row, to);
      else if (kind === "timestamp") row = copyTimestamps(window.view, tokens, base, vector, row, to);
      if (row === to) return;
      const start = tokens[base + row * 2]!;
      const shape = tokens[base + row * 2 + 1]!;
      const end = start + (shape >> KIND_BITS);
      if (end > start && this.#setPlain(vector, row, start, end)) continue;
      vector.valid[row] = 0;
      if (end > start) this.#doubt(row, to, start, shape);
    }
  }

  #setPlain(vector: NumberVector, row: number, start: number, end: number): boolean {
    const { window, spelling } = this.host;
    const { kind } = vector;
    if (kind === "long") return plainLong(window.bytes, start, end, vector, row);
    if (kind === "boolean") return plainBoolean(window.view, start, end, vector, row);
    if (kind === "timestamp") return false;
    return plainDouble(window.bytes, start, end, vector, row, (spelling.decimalSeparator ?? ".").charCodeAt(0));
  }

  #appendStrings(vector: TextVector, token: number, from: number, to: number): void {
    const { tokens, window, sampled } = this.host;
    const { ids, dictionary } = vector;
    const base = token - from * 2;
    if (sampled) for (let row = from; row < to; row++) this.kinds[tokens[base + row * 2 + 1]! & KIND_MASK]!++;
    for (let row = from; row < to; row++) {
      const short = dictionary.isSmall ? (this.#short ??= new ShortTexts()) : undefined;
      if (short) row = short.copyKnown(window.view, tokens, base, ids, row, to);
      else if (!dictionary.isSharing) row = copyNewTexts(window.view, tokens, base, vector, row, to);
      if (row === to) return;
      const shape = tokens[base + row * 2 + 1]!;
      ids[row] = shape <= NULL ? -1 : this.#addText(vector, row, tokens[base + row * 2]!, shape);
      short?.learn(ids[row]!, shape >> KIND_BITS);
    }
  }

  /** JSON that a JSON tokenizer has checked is kept as written. Nothing else of these types is plain. */
  #appendOthers({ ids, dictionary }: TextVector, token: number, from: number, to: number): void {
    const { tokens, window } = this.host;
    for (let row = from; row < to; row++, token += 2) {
      const start = tokens[token]!;
      const shape = tokens[token + 1]!;
      const kind = shape & KIND_MASK;
      ids[row] = -1;
      if (this.type === "json" && kind >= JSON_SCALAR) {
        const quotes = kind >= JSON_STRING ? 1 : 0;
        ids[row] = dictionary.add(window, start - quotes, start + (shape >> KIND_BITS) + quotes);
      } else if (shape >> KIND_BITS > 0) this.#doubt(row, to, start, shape);
    }
  }

  #addText({ dictionary }: TextVector, row: number, start: number, shape: number): number {
    const { window } = this.host;
    const kind = shape & KIND_MASK;
    const end = start + (shape >> KIND_BITS);
    if (!isEscaped(shape)) return dictionary.add(window, start, end);

    const scratch = this.host.scratch(end - start);
    const length = (kind === JSON_ESCAPED ? unescapeString : unescapeCell)(window, start, end, scratch);
    if (length >= 0) return dictionary.add(scratch, 0, length);
    const value = window.bytes.toString("utf8", start, end);
    this.host.addFlaw(row, { code: "InvalidEncoding", message: HALF_A_CHARACTER, value, field: this.field });
    return -1;
  }

  #doubt(row: number, filled: number, start: number, shape: number): void {
    const { doubtful, spelling } = this.host;
    const doubts = this.#setAside(filled);
    const id = (doubts.ids[row] = this.#addText(doubts, row, start, shape));
    doubtful[row] = 1;
    const kind = shape & KIND_MASK;
    const isRespelt = spelling.listDelimiter || spelling.thousandsSeparator || spelling.decimalSeparator === ",";
    if ((kind === CELL || kind === ESCAPED_CELL) && isRespelt) {
      doubts.setText(row, this.#respell(row, doubts.dictionary.text(id)));
    }
  }

  #setAside(filled: number): TextVector {
    const type = this.#stored.tokens && this.#stored.type;
    let vector = type ? this.retyped.get(type) : this.doubts;
    if (vector) return vector;
    (vector = new TextVector("string", this.host.memory, this.host.capacity)).setNulls(0, filled);
    if (type) this.retyped.set(type, vector);
    else this.doubts = vector;
    return vector;
  }

  /** A cell in the spelling that `convert` reads. */
  #respell(row: number, text: string): string | undefined {
    const { spelling } = this.host;
    const { listDelimiter } = spelling;
    if (this.type.endsWith("Array")) return listDelimiter ? JSON.stringify(text.split(listDelimiter)) : text;
    const spelt = SCALAR_TEXTS.has(this.type) ? text : respellNumber(text, spelling);
    if (spelt !== undefined) return spelt;
    this.host.addFlaw(row, { code: "InvalidValue", message: STRAY_POINT, value: text, field: this.field });
    return undefined;
  }
}
