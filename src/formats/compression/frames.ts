import { FileError } from "../../contract/errors.js";
import { notOfFormat } from "../signatures.js";

/** A decoder of one frame, or stream, that is driven by hand so that its output comes in bounded pieces. */
export interface FrameDecoder {
  /** Takes what it can of `input`. Gives undefined if the data is damaged. If it is `full`, it may hold more output. */
  step(input: Uint8Array): { used: number; output: Uint8Array; full: boolean; ended: boolean } | undefined;
  free(): void;
}

export function cutShort(name: string): FileError {
  return new FileError(`The ${name} data ends too early: the file was cut short.`);
}

export function damaged(name: string, cause?: string): FileError {
  return new FileError(`The ${name} data is damaged${cause ? `: ${cause}` : ""}.`);
}

export function notCompressedWith(name: string, head: Buffer): FileError {
  return notOfFormat(`compressed with ${name}`, head, "compressionFormat");
}

/** Decodes frames that follow each other, with or without zeros between them. */
export class Frames {
  #decoder: FrameDecoder | undefined;

  /** `limit` names sound data that the decoder cannot tell from damage. */
  constructor(
    readonly name: string,
    readonly newDecoder: () => FrameDecoder,
    readonly limit: string,
  ) {}

  *push(input: Uint8Array): Generator<Uint8Array> {
    for (let holding = false; input.length > 0 || holding;) {
      if (!this.#decoder) {
        const start = input.findIndex((byte) => byte !== 0);
        if (start < 0) return;
        [input, this.#decoder] = [input.subarray(start), this.newDecoder()];
      }
      const step = this.#decoder.step(input);
      if (!step) throw new FileError(`The ${this.name} data is damaged, or needs ${this.limit}.`);
      if (step.ended) this.free();
      [input, holding] = [input.subarray(step.used), !step.ended && step.full];
      if (step.output.length > 0) yield step.output;
    }
  }

  end(): void {
    // One that reads on into a joined stream only says that it has ended when it is given nothing.
    if (this.#decoder && !this.#decoder.step(new Uint8Array(0))?.ended) throw cutShort(this.name);
  }

  free(): void {
    this.#decoder?.free();
    this.#decoder = undefined;
  }

  /** A whole file, which must start with `magic`, a pattern of its first bytes in hexadecimal. */
  async *decode(chunks: AsyncIterable<Buffer>, magic: RegExp): AsyncGenerator<Uint8Array> {
    let first = true;
    try {
      for await (const chunk of chunks) {
        if (first && chunk.length >= 8 && !magic.test(chunk.toString("hex", 0, 8)))
          throw notCompressedWith(this.name, chunk);
        first = false;
        yield* this.push(chunk);
      }
      this.end();
    } finally {
      this.free();
    }
  }
}
