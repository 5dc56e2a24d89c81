/** A struct's fields by id. Integers of every width are numbers, and strings are bytes. */
export interface Struct {
  [id: number]: Field | undefined;
}
type Field = boolean | number | Buffer | Struct | Field[];

const MOST_DEPTH = 32;

/** Reads a struct in Thrift's compact protocol. Throws a `RangeError` if the bytes are not one. */
export function readStruct(bytes: Buffer): Struct {
  let position = 0;
  const byte = (): number => bytes.readUInt8(position++);
  const take = (length: number): Buffer => {
    if (length > bytes.length - position) throw new RangeError("a value runs past its end");
    return bytes.subarray(position, (position += length));
  };

  function varint(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const next = byte();
      value += (next & 0x7f) * scale;
      if (next < 0x80) return value;
    }
    throw new RangeError("a number has no end");
  }

  function zigzag(): number {
    const value = varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  function list(depth: number): Field[] {
    const header = byte();
    const length = header >> 4 === 15 ? varint() : header >> 4;
    const items: Field[] = [];
    while (items.length < length) items.push((header & 15) <= 2 ? byte() === 1 : field(header & 15, depth));
    return items;
  }

  function struct(depth: number): Struct {
    const fields: Struct = {};
    for (let id = 0, header = byte(); header !== 0; header = byte()) {
      id = header >> 4 === 0 ? zigzag() : id + (header >> 4);
      fields[id] = field(header & 15, depth);
    }
    return fields;
  }

  function field(type: number, depth: number): Field {
    if (depth > MOST_DEPTH) throw new RangeError("it nests too deep");
    if (type === 1 || type === 2) return type === 1;
    if (type === 3) return byte();
    if (type >= 4 && type <= 6) return zigzag();
    if (type === 7) return take(8).readDoubleLE();
    if (type === 8) return take(varint());
    if (type === 9 || type === 10) return list(depth + 1);
    if (type === 12) return struct(depth + 1);
    throw new RangeError(`it has a value of the unknown type ${type}`);
  }

  return struct(0);
}

// These too throw a `RangeError`, where a field is not what its schema says.

export function count(field: Field | undefined): number {
  if (Number.isSafeInteger(field) && (field as number) >= 0) return field as number;
  throw new RangeError("a count is missing or out of range");
}

export function text(field: Field | undefined): string {
  if (Buffer.isBuffer(field)) return field.toString();
  throw new RangeError("a name is missing");
}

export function structOf(field: Field | undefined): Struct {
  if (field?.constructor === Object) return field as Struct;
  throw new RangeError("a part of it is missing");
}

export function structs(field: Field | undefined): Struct[] {
  if (Array.isArray(field)) return field.map(structOf);
  throw new RangeError("a list is missing");
}
