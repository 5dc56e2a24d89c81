/**
 * The lines of a reply, as many at a time as have arrived. Only a line feed ends one: `readline` in newer versions of
 * Node also splits at U+2028 and U+2029, which JSON may hold as they are. Leaving early hangs up.
 */
export async function* linesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string[]> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  try {
    for (let rest = "", piece; !(piece = await reader.read()).done;) {
      const lines = decoder.decode(piece.value, { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      yield lines;
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
