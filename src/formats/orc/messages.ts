import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** A Protobuf message's numbers and bytes, by field number. ORC's metadata needs no more. */
export class Message {
  #fields = new Map<number, (number | Uint8Array)[]>();

  /** Throws if the bytes are not a message. */
  constructor(bytes: Uint8Array) {
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
      const [id, type] = reader.tag();
      const values = this.#fields.get(id) ?? this.#fields.set(id, []).get(id)!;
      if (type === WireType.Varint) values.push(Number(reader.uint64()));
      else if (type === WireType.LengthDelimited) values.push(reader.bytes());
      else reader.skip(type, id);
    }
  }

  number(id: number): number {
    return this.numbers(id).at(-1) ?? 0;
  }

  /** Whether they are packed or not. */
  numbers(id: number): number[] {
    return (this.#fields.get(id) ?? []).flatMap((value) => {
      if (typeof value === "number") return value;
      const [reader, numbers] = [new BinaryReader(value), [] as number[]];
      while (reader.pos < reader.len) numbers.push(reader.uint32());
      return numbers;
    });
  }

  bytes(id: number): Uint8Array[] {
    return (this.#fields.get(id) ?? []).filter((value) => typeof value !== "number");
  }

  messages(id: number): Message[] {
    return this.bytes(id).map((bytes) => new Message(bytes));
  }

  /** Its encoding, with the values of some fields replaced. */
  with(changes: Record<number, (number | Uint8Array)[]>): Uint8Array {
    const writer = new BinaryWriter();
    for (const id of new Set([...this.#fields.keys(), ...Object.keys(changes).map(Number)])) {
      for (const value of changes[id] ?? this.#fields.get(id)!) {
        if (typeof value === "number") writer.tag(id, WireType.Varint).uint64(value);
        else writer.tag(id, WireType.LengthDelimited).bytes(value);
      }
    }
    return writer.finish();
  }
}
