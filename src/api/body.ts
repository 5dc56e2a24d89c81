import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { gunzip } from "node:zlib";
import { referredName, type Payload } from "../contract/document.js";
import { badArgument, RequestError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import type { Schemas } from "../contract/schemas.js";
import { validateJson } from "../contract/validation.js";

export interface Body {
  bytes: Buffer;
  value: unknown;
}

const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const NO_BODY: Body = { bytes: Buffer.alloc(0), value: undefined };

/** Reads the body that an operation declares. A multipart one is left for its handler to stream. */
export async function readBody(request: IncomingMessage, declared: Payload | undefined): Promise<Body> {
  if (declared?.content?.["*/*"]) {
    const bytes = await readBytes(request, LIMITS.pushedBytes);
    return { bytes, value: bytes };
  }
  const json = declared?.content?.["application/json"];
  if (!json) return NO_BODY;

  const bytes = await readBytes(request, LIMITS.requestBytes);
  if (bytes.length === 0 && declared.required) throw badArgument({ message: "This request needs a JSON body." });
  if (bytes.length > 0 && !JSON_TYPE.test(request.headers["content-type"] ?? "")) {
    throw new RequestError("UnsupportedMediaType", 'Send the body with the header "Content-Type: application/json".');
  }
  if (!isUtf8(bytes)) throw badArgument({ message: "The body is not UTF-8, as JSON must be." });
  const text = bytes.length === 0 ? "{}" : bytes.toString().replace(/^\uFEFF/, "");
  return { bytes, value: validateJson(referredName(json.schema.$ref!) as keyof Schemas, text) };
}

async function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  const encoding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip") {
    throw new RequestError("UnsupportedMediaType", 'Send the body plain, or with "Content-Encoding: gzip".');
  }
  if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit);

  const chunks: Buffer[] = [];
  let size = 0;
  // Destroying the request would take the refusal's connection with it.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks, size);
  return encoding === "gzip" || bytes.subarray(0, 2).equals(GZIP_MAGIC) ? decompress(bytes, limit) : bytes;
}

function decompress(bytes: Buffer, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    gunzip(bytes, { maxOutputLength: limit, info: true }, (error, result) => {
      if (error instanceof RangeError) return reject(tooLarge(limit));
      const { buffer, engine } = (result ?? {}) as unknown as { buffer: Buffer; engine: { bytesWritten: number } };
      // zlib stops without a word at whatever does not start another member.
      if (!error && !bytes.subarray(engine.bytesWritten).some(Boolean)) return resolve(buffer);
      reject(badArgument({ message: "The body is not whole, valid gzip." }));
    });
  });
}

function tooLarge(limit: number): RequestError {
  const message = `The body can be at most ${limit / 1024 ** 2} MB, uncompressed. Send less at once, or upload a file.`;
  return new RequestError("PayloadTooLarge", message);
}
