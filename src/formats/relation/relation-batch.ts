import type { Field } from "../../contract/values.js";
import { Memory } from "../../engine/columns/memory.js";
import type { Engine } from "../../engine/engine.js";
import { readStrings } from "../../engine/strings.js";
import { engineType } from "../../engine/types.js";
import type { Origin } from "../../rejects/origin.js";
import { plain, type Expression } from "../../sql/expression.js";
import { jsonObject } from "../../sql/values/writing.js";
import type { Flaw, RecordBatch, Relation, Span } from "../batch.js";
import type { FieldSet } from "../field-set.js";
import { readAs, type SourceColumn } from "./columns.js";

const MOST_RECORDS = 2 ** 19;
const MOST_CELLS = 6_500_000;

export interface RelationSpan extends Omit<Span, "byteOffset"> {
  sourceName: string;
  /** The number of its first record within its part, from 1. */
  firstNumber: number;
}

/** Records that DuckDB can read where they lie. */
export interface StoredRecords {
  /** A table or a subquery. Its column `record` numbers its rows from 0, in the order in which it gives them. */
  from: string;
  columns: SourceColumn[];
  /** They cover the records, in order. */
  spans: RelationSpan[];
}

/** How many records of this width make a batch. Should all of them be bad, it holds each one as text. */
export function recordsPerBatch(columns: number): number {
  return Math.min(MOST_RECORDS, Math.ceil(MOST_CELLS / (columns + 1)));
}

/**
 * A batch that holds no values: each look at it is a query, which reads only the columns that it needs. A record's raw
 * form is a JSON object, so its reject is replayed like one of an NDJSON file. Its reader releases its `memory`.
 */
export class RelationBatch implements RecordBatch {
  readonly memory = new Memory();
  readonly flaws = new Map<number, Flaw[]>();
  spans: Span[] = [];
  count = 0;
  #stored!: StoredRecords;

  /** `reread` is asked when a query fails. It gives the records that can be read, or undefined if all of these could. */
  static async open(
    engine: Engine,
    fieldSet: FieldSet,
    stored: StoredRecords,
    reread?: () => Promise<StoredRecords | undefined>,
  ): Promise<RelationBatch> {
    const batch = new RelationBatch(engine, fieldSet, reread);
    await batch.#take(stored).catch(async (error: unknown) => {
      if (!(await batch.mend())) throw error;
    });
    return batch;
  }

  private constructor(
    readonly engine: Engine,
    readonly fieldSet: FieldSet,
    readonly reread?: () => Promise<StoredRecords | undefined>,
  ) {}

  get fields(): Field[] {
    return this.fieldSet.fields;
  }

  get stored(): StoredRecords {
    return this.#stored;
  }

  async mend(): Promise<boolean> {
    const readable = await this.reread?.();
    if (readable) await this.#take(readable);
    return readable !== undefined;
  }

  select<T>(records: Int32Array, fields: number[], _: unknown, use: (relation: Relation) => Promise<T>): Promise<T> {
    const columns = new Map(this.#stored.columns.map((column) => [column.name, column]));
    const values = fields.map((index): [number, Expression] => {
      const field = this.fieldSet.fields[index]!;
      const column = columns.get(field.name);
      return [index, column ? readAs(column, field) : plain(`CAST(NULL AS ${engineType(field.type)})`, field.type)];
    });
    return use({ from: this.#only(records), values: new Map(values) });
  }

  async locate(records: Int32Array): Promise<(record: number) => Origin> {
    const { columns, spans } = this.#stored;
    const texts = records.length > 0 ? await this.asJson(columns, this.#only(records)) : [];
    const types = columns.map(({ name, value }) => [name, value.type]);
    const layout = JSON.stringify({ format: "nd-json", types });
    let [next, span] = [0, 0];
    return (record) => {
      while (record >= spans[span]!.to) span++;
      const { sourceName, firstNumber, from } = spans[span]!;
      return { sourceName, layout, raw: texts[next++]!, recordNumber: firstNumber + record - from };
    };
  }

  /** Each record as an object of these members. */
  asJson(members: Pick<SourceColumn, "name" | "json">[], from: string = this.#stored.from): Promise<Uint8Array[]> {
    const object = jsonObject(members.map(({ name, json }) => ({ name, sql: json, type: "json" })));
    return this.engine.withConnection((connection) => readStrings(connection, `SELECT ${object} FROM ${from}`));
  }

  async #take(stored: StoredRecords): Promise<void> {
    this.#stored = stored;
    this.spans = stored.spans.map(({ part, from, to, bytes }) => ({ part, from, to, bytes, byteOffset: 0 }));
    this.count = stored.spans.at(-1)?.to ?? 0;
    this.flaws.clear();
    const { fieldSet, flaws } = this;
    const wanted = new Set(fieldSet.fields.map(({ name }) => name));
    for (const { name, json } of this.count > 0 ? stored.columns : []) {
      if (!wanted.has(name) && !fieldSet.considers(name)) continue;
      fieldSet.seen.add(name);
      const refusal = wanted.has(name) ? undefined : fieldSet.admit(name);
      if (refusal === undefined) continue;
      const flaw: Flaw = { code: "InvalidValue", message: refusal, value: name };
      const having = `SELECT record::INTEGER FROM ${stored.from} WHERE ${json} IS NOT NULL`;
      for (const record of await this.#records(having)) flaws.set(record, [...(flaws.get(record) ?? []), flaw]);
    }
  }

  /** The bounds let DuckDB skip row groups. A bitmap, unlike a join, keeps the order. */
  #only(records: Int32Array): string {
    const { from } = this.#stored;
    if (records.length === this.count) return from;
    const [first = 0, last = -1] = [records[0], records.at(-1)];
    const bounds = `record BETWEEN ${first} AND ${last}`;
    if (last - first + 1 === records.length) return `(SELECT * FROM ${from} WHERE ${bounds})`;
    const bitmap = Buffer.alloc((last >> 3) + 1);
    for (const record of records) bitmap[record >> 3]! |= 0x80 >> (record & 7);
    const bit = `get_bit(from_base64('${bitmap.toString("base64")}')::BIT, greatest(least(record, ${last}), 0)::INTEGER)`;
    return `(SELECT * FROM ${from} WHERE ${bounds} AND ${bit} = 1)`;
  }

  async #records(sql: string): Promise<number[]> {
    const result = await this.engine.withConnection((connection) => connection.runAndReadAll(sql));
    return (result.getColumns()[0] ?? []) as number[];
  }
}
