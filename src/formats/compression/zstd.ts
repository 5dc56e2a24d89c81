import { damaged, Frames, type FrameDecoder } from "./frames.js";

// Node 20 has no zstd, and the native bindings need a compiler. This is the reference library, as WebAssembly. The
// package's own loop neither stops on damage nor frees its memory when it is left, so the library is called directly.

interface Library {
  memory: { buffer: ArrayBuffer };
  malloc(size: number): number;
  free(pointer: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const [INPUT_BYTES, OUTPUT_BYTES] = [64 * 1024, 512 * 1024];
/** A frame, or one of those that are to be skipped. */
const MAGIC = /^(28b52ffd|5.2a4d18)/;

let loading: Promise<Library> | undefined;

async function load(): Promise<Library> {
  const { ZSTDDecoder } = await import("zstddec/stream");
  let library!: Library;
  const decoder = new ZSTDDecoder();
  const init = decoder["_init"];
  decoder["_init"] = (result: { instance: { exports: Library } }): void => {
    init(result);
    library = result.instance.exports;
  };
  await decoder.init();
  return library;
}

function newDecoder(library: Library): FrameDecoder {
  const context = library.ZSTD_createDCtx();
  // A ZSTD_inBuffer and a ZSTD_outBuffer, each a pointer, a size and a position; then the bytes of both.
  const structs = library.malloc(24 + INPUT_BYTES + OUTPUT_BYTES);
  const [source, target] = [structs + 24, structs + 24 + INPUT_BYTES];
  const words = (): Uint32Array => new Uint32Array(library.memory.buffer, structs, 6);
  return {
    step(input) {
      const piece = input.subarray(0, INPUT_BYTES);
      new Uint8Array(library.memory.buffer).set(piece, source);
      words().set([source, piece.length, 0, target, OUTPUT_BYTES, 0]);
      const result = library.ZSTD_decompressStream(context, structs + 12, structs);
      if (result < 0) return undefined;
      const [, , used, , , length] = words();
      return {
        used: used!,
        output: new Uint8Array(library.memory.buffer, target, length).slice(),
        full: length === OUTPUT_BYTES,
        ended: result === 0,
      };
    },
    free() {
      library.ZSTD_freeDCtx(context);
      library.free(structs);
    },
  };
}

function framesOf(library: Library): Frames {
  return new Frames("zstd", () => newDecoder(library), "a dictionary, or a window of more than 128 MB");
}

export async function* unzstd(chunks: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  yield* framesOf(await (loading ??= load())).decode(chunks, MAGIC);
}

/** For callers that cannot wait. The function that it gives throws `FileError`. */
export async function loadUnzstdSync(): Promise<(bytes: Uint8Array, mostBytes: number) => Buffer> {
  const library = await (loading ??= load());
  return (bytes, mostBytes) => {
    const [frames, pieces] = [framesOf(library), [] as Uint8Array[]];
    try {
      for (const piece of frames.push(bytes)) {
        if ((mostBytes -= piece.length) < 0) throw damaged("zstd", "it expands beyond the limit");
        pieces.push(piece);
      }
      frames.end();
      return Buffer.concat(pieces);
    } finally {
      frames.free();
    }
  };
}
