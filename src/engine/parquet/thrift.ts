/** The part of Thrift's compact protocol in which Parquet writes its page headers and footer. */

const TYPES = { true: 1, false: 2, i32: 5, i64: 6, binary: 8, list: 9, struct: 12 } as const;

export interface Value {
  type: number;
  bytes: number[];
}

export function varint(value: number): number[] {
  const bytes: number[] = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128);
  bytes.push(value);
  return bytes;
}

/** Parquet's metadata holds no negative number, so the zigzag form is a doubling. */
export function i32(value: number): Value {
  return { type: TYPES.i32, bytes: varint(value * 2) };
}

export function i64(value: number): Value {
  return { type: TYPES.i64, bytes: varint(value * 2) };
}

export function bool(value: boolean): Value {
  return { type: value ? TYPES.true : TYPES.false, bytes: [] };
}

export function binary(value: string | Uint8Array): Value {
  const bytes = Buffer.from(value);
  return { type: TYPES.binary, bytes: [...varint(bytes.length), ...bytes] };
}

export function list(items: Value[]): Value {
  const type = items[0]?.type ?? TYPES.struct;
  const header = items.length < 15 ? [(items.length << 4) | type] : [0xf0 | type, ...varint(items.length)];
  return { type: TYPES.list, bytes: header.concat(...items.map((item) => item.bytes)) };
}

/** Takes fields by their ids. */
export function struct(fields: Record<number, Value | undefined>): Value {
  const bytes: number[] = [];
  let previous = 0;
  for (const key in fields) {
    const [id, field] = [Number(key), fields[Number(key)]];
    if (!field) continue;
    if (id - previous <= 15) bytes.push(((id - previous) << 4) | field.type);
    else bytes.push(field.type, ...varint(id * 2));
    for (let index = 0; index < field.bytes.length; index++) bytes.push(field.bytes[index]!);
    previous = id;
  }
  bytes.push(0);
  return { type: TYPES.struct, bytes };
}
