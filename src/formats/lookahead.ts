/** Gathers chunks until they hold as many bytes as its user needs in one piece. */
export class Lookahead {
  /** What has been read and not yet used. */
  bytes: Buffer = Buffer.alloc(0);
  /** How many bytes came before them. */
  position = 0;
  #chunks: AsyncIterator<Uint8Array>;

  constructor(chunks: AsyncIterable<Uint8Array>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Gives false if the input ends before `bytes` is this long. */
  async fill(length: number): Promise<boolean> {
    const pieces: Uint8Array[] = [this.bytes];
    let held = this.bytes.length;
    while (held < length) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      pieces.push(value);
      held += value.length;
    }
    if (pieces.length > 1) this.bytes = Buffer.concat(pieces);
    return held >= length;
  }

  /** Uses up to so many of `bytes`. */
  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    this.position += taken.length;
    return taken;
  }
}
