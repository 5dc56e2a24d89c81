import { Frames, type FrameDecoder } from "./frames.js";

// XZ Embedded, as WebAssembly. The package's own stream allows only one open file at a time, and does not tell a cut
// file from a damaged one, so the library is called directly.

interface Library {
  memory: { buffer: ArrayBuffer };
  create_context(): number;
  destroy_context(context: number): void;
  supply_input(context: number, length: number): void;
  get_next_output(context: number): number;
}

interface Loader {
  _getModuleInstance(): Promise<void>;
  _moduleInstance: { exports: Library };
}

const [OK, STREAM_END] = [0, 1];
/** The words of a context: the size of its buffers, then an `xz_buf`. */
const [BUFFER_BYTES, INPUT, INPUT_POSITION, OUTPUT, OUTPUT_POSITION] = [0, 1, 2, 4, 5];

let loading: Promise<Library> | undefined;

async function load(): Promise<Library> {
  const loader = (await import("xz-decompress")).default.XzReadableStream as unknown as Loader;
  await loader["_getModuleInstance"]();
  return loader["_moduleInstance"].exports;
}

function newDecoder(library: Library): FrameDecoder {
  const context = library.create_context();
  const words = (): Uint32Array => new Uint32Array(library.memory.buffer, context, 6);
  return {
    step(input) {
      const piece = input.subarray(0, words()[BUFFER_BYTES]);
      new Uint8Array(library.memory.buffer).set(piece, words()[INPUT]);
      library.supply_input(context, piece.length);
      words()[OUTPUT_POSITION] = 0;
      const result = library.get_next_output(context);
      if (result !== OK && result !== STREAM_END) return undefined;
      const after = words();
      const output = new Uint8Array(library.memory.buffer, after[OUTPUT], after[OUTPUT_POSITION]).slice();
      return {
        used: after[INPUT_POSITION]!,
        output,
        full: output.length === after[BUFFER_BYTES],
        ended: result === STREAM_END,
      };
    },
    free: () => library.destroy_context(context),
  };
}

export async function* unxz(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const library = await (loading ??= load());
  const limit = "a SHA-256 check, a filter or a dictionary of more than 64 MB";
  yield* new Frames("xz", () => newDecoder(library), limit).decode(chunks, /^fd377a585a00/);
}
