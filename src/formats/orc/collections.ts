import { Message } from "./messages.js";
import { LIST, MAP, STRUCT, WRAPPED_NAME } from "./structure.js";

// The numbers in this file are the field numbers and enum values of orc_proto.proto.

const [PRESENT, DIRECT] = [0, 0];
const EMPTY = new Message(new Uint8Array(0));

/**
 * ClickHouse reads a null list or map as an empty one, but keeps a null struct. So it is told that each is the only
 * field of a struct. No data has to change: all that a struct stores is which of its values are present, and that
 * stream passes to it from the list or map.
 */
export class WrappedCollections {
  /** By stored column: its new number, or that of its struct, which comes just before it. */
  #outer: number[];

  constructor(readonly stored: Message[]) {
    let added = 0;
    this.#outer = stored.map((type, column) => column + (isCollection(type) ? added++ : added));
  }

  /** For the file's footer. */
  types(): Uint8Array[] {
    return this.stored.flatMap((type, column) => {
      const own = type.with({ 2: type.numbers(2).map((child) => this.#outerOf(child)) });
      if (!isCollection(type)) return [own];
      return [EMPTY.with({ 1: [STRUCT], 2: [this.#outerOf(column) + 1], 3: [Buffer.from(WRAPPED_NAME)] }), own];
    });
  }

  stripeFooter(footer: Message): Uint8Array {
    const streams = footer.messages(1).map((stream) => {
      const column = stream.number(2);
      const stays = isCollection(this.stored[column]) && stream.number(1) !== PRESENT;
      return stream.with({ 2: [this.#outerOf(column) + (stays ? 1 : 0)] });
    });
    const encodings = footer
      .bytes(2)
      .flatMap((own, column) => (isCollection(this.stored[column]) ? [EMPTY.with({ 1: [DIRECT] }), own] : [own]));
    return footer.with({ 1: streams, 2: encodings });
  }

  #outerOf(column: number): number {
    const outer = this.#outer[column];
    if (outer === undefined) throw new RangeError(`There is no column ${column}.`);
    return outer;
  }
}

function isCollection(type: Message | undefined): boolean {
  return type?.number(1) === LIST || type?.number(1) === MAP;
}
