import { readerOf } from "../../src/formats/byte-readers.js";
import { excerptOf } from "../../src/formats/orc/excerpt.js";
import { readTail } from "../../src/formats/orc/tail.js";
import { clickHouseFile } from "../support/files.js";

const inputOf = (bytes: Buffer) => ({
  name: "input",
  size: bytes.length,
  settings: {},
  open: (start = 0) => readerOf([bytes.subarray(start)]),
});

/** An ORC file with a stripe for each query. ClickHouse starts a second one only after 64 MB, so its files are joined. */
export async function stripedOrc(selects: string[]): Promise<Buffer> {
  const settings = "output_format_orc_compression_method = 'none'";
  const files = await Promise.all(selects.map((select) => clickHouseFile(select, "ORC", settings)));
  const tails = await Promise.all(files.map((file) => readTail(inputOf(file))));
  const stripes = tails.flatMap((tail, index) => {
    const shift = Buffer.concat(files.slice(0, index)).length;
    return tail.stripes.map((stripe) => ({ ...stripe, start: stripe.start + shift, end: stripe.end + shift }));
  });
  const pieces: Buffer[] = [];
  for await (const piece of excerptOf(inputOf(Buffer.concat(files)), tails[0]!, stripes))
    pieces.push(Buffer.from(piece));
  return Buffer.concat(pieces);
}
