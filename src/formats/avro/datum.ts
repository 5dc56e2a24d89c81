import { LIMITS } from "../../contract/limits.js";
import type { Field } from "../../contract/values.js";
import type { Flaw } from "../batch.js";
import type { Layout } from "../text/layout.js";
import { TOO_LARGE } from "../text/tokens.js";
import { Cursor, DatumError } from "./cursor.js";
import { encodeDefault } from "./defaults.js";
import { JsonWriter } from "./json-writer.js";
import { leafStep, textStep, type Step } from "./leaves.js";
import { SchemaError, valueTypeOf, type AvroField, type AvroRecord, type AvroType, type Leaf } from "./schema.js";

const [COMMA, COLON] = [0x2c, 0x3a];
const MOST_DEPTH = LIMITS.nesting * 8;

export interface DatumOptions {
  /** Chooses and renames fields, adds those that have defaults, and gives the types. */
  readerSchema?: AvroType;
  binaryAsString?: boolean;
}

/** Turns Avro records of one schema into JSON objects, with no value changed. */
export class DatumReader {
  readonly fields: Field[];
  /** For the JSON decoder, so that each value converts as one of its Avro type does. */
  readonly layout: Layout;
  readonly output = new JsonWriter();
  #step: Step;

  /** Throws `SchemaError`. */
  constructor(schema: AvroType, { readerSchema = schema, binaryAsString = false }: DatumOptions = {}) {
    const records = branchesOf(readerSchema).filter((type) => type.kind === "record");
    if (records.length === 0 || !branchesOf(schema).some(({ kind }) => kind === "record"))
      throw new SchemaError("It must describe a record, since each field becomes a column.");
    this.fields = records.flatMap(({ fields }) => fields.map(({ name, type }) => ({ name, type: valueTypeOf(type) })));
    this.layout = { format: "nd-json", types: this.fields.map(({ name, type }) => [name, type]) };
    this.#step = compiler(binaryAsString)(schema, readerSchema);
  }

  /** Leaves the next record in `output`. Throws `DatumError`. */
  next(input: Cursor): void {
    this.output.begin();
    this.#step(input, this.output, 0);
  }

  /** The JSON of a payload that is exactly one record, valid until the next call; or what is wrong with it. */
  decode(payload: Uint8Array): Uint8Array | Flaw {
    const input = new Cursor(Buffer.from(payload.buffer, payload.byteOffset, payload.length));
    try {
      this.next(input);
      if (input.left > 0) throw new DatumError("it goes on after its last value");
    } catch (error) {
      if (!(error instanceof DatumError)) throw error;
      return { code: "MalformedRecord", message: `The record does not fit its Avro schema: ${error.message}.` };
    }
    return this.output.oversized ? TOO_LARGE : this.output.text;
  }
}

function branchesOf(type: AvroType): AvroType[] {
  return type.kind === "union" ? type.branches : [type];
}

/** What the reader's schema has for a value that was written as `written`. Where it has nothing, the value stays as it is. */
function counterpart<T extends AvroType>(written: T, wanted: AvroType): T {
  const alike = branchesOf(wanted).filter(({ kind }) => kind === written.kind) as T[];
  return alike.find((type) => (type as AvroRecord).name === (written as AvroRecord).name) ?? alike[0] ?? written;
}

function compiler(binaryAsString: boolean): (written: AvroType, wanted: AvroType) => Step {
  const records = new Map<AvroType, Map<AvroType, Step>>();
  const unread = new JsonWriter();

  function compile(written: AvroType, wanted: AvroType): Step {
    switch (written.kind) {
      case "union":
        return choice(written.branches.map((branch) => compile(branch, wanted)));
      case "enum":
        return choice(written.symbols.map((symbol) => constant(JSON.stringify(symbol))));
      case "array":
      case "map":
        return collection(written.kind, compile(written.items, counterpart(written, wanted).items));
      case "record":
        return record(written, counterpart(written, wanted));
      default:
        return leafStep(readAs(written, wanted), binaryAsString);
    }
  }

  function record(written: AvroRecord, wanted: AvroRecord): Step {
    const known = records.get(written) ?? records.set(written, new Map()).get(written)!;
    if (known.has(wanted)) return known.get(wanted)!;
    const [keys, steps]: [(Buffer | undefined)[], Step[]] = [[], []];
    // It is known before its fields are compiled, since they may refer to it.
    known.set(wanted, (input, output, depth) => {
      if (depth > MOST_DEPTH) throw new DatumError(`it nests more than ${MOST_DEPTH} deep`);
      output.ascii("{");
      for (let index = 0; index < steps.length; index++) {
        const key = keys[index];
        if (key) output.copy(key);
        else unread.begin();
        steps[index]!(input, key ? output : unread, depth + 1);
      }
      output.ascii("}");
    });

    const missing = new Map(wanted.fields.map((field) => [field.name, field]));
    const add = (field: AvroField | undefined, step: Step): void => {
      const comma = missing.size < wanted.fields.length ? "," : "";
      keys.push(field && Buffer.from(`${comma}${JSON.stringify(field.name)}:`));
      steps.push(step);
      if (field) missing.delete(field.name);
    };
    for (const { name, type } of written.fields) {
      const field = missing.get(name) ?? [...missing.values()].find(({ aliases }) => aliases.includes(name));
      add(field, compile(type, field?.type ?? type));
    }
    for (const field of missing.values()) {
      const [encoded, step] = [encodeDefault(field), compile(field.type, field.type)];
      add(field, (_, output, depth) => step(new Cursor(encoded), output, depth));
    }
    return known.get(wanted)!;
  }

  return compile;
}

/** A reader's schema may say what bare values mean, or that bytes are text. */
function readAs(written: Leaf, wanted: AvroType): Leaf {
  const branches = branchesOf(wanted);
  if (written.logical || branches.includes(written)) return written;
  const alike = counterpart(written, wanted);
  const isText = written.kind === "bytes" && alike === written && branches.some(({ kind }) => kind === "string");
  return isText ? { kind: "string" } : alike.size === written.size ? alike : written;
}

function constant(json: string): Step {
  const bytes = Buffer.from(json);
  return (_, output) => output.copy(bytes);
}

function choice(steps: Step[]): Step {
  return (input, output, depth) => steps[input.size(steps.length - 1)]!(input, output, depth);
}

function collection(kind: "array" | "map", item: Step): Step {
  const key = kind === "map" ? textStep() : undefined;
  return (input, output, depth) => {
    output.ascii(key ? "{" : "[");
    for (let first = true, count = input.items(); count > 0; first = false, count = count - 1 || input.items()) {
      if (!first) output.byte(COMMA);
      if (key) {
        key(input, output, depth);
        output.byte(COLON);
      }
      item(input, output, depth + 1);
    }
    output.ascii(key ? "}" : "]");
  };
}
