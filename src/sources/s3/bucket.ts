import type { S3, S3ClientConfig } from "@aws-sdk/client-s3";
import type { ConnectionOf } from "../../catalog/connections.js";
import { badArgument, FileError, Outage } from "../../contract/errors.js";
import { connectS3, reasonOf, resumingChunks, statusOf } from "../../storage/s3/client.js";
import { namedConnection } from "../connections.js";
import type { FoundObject, ObjectStore } from "../selection.js";
import type { SourceContext } from "../source.js";

const MOST_CLIENTS = 32;
const MISSING = "There is no such object.";
const CHANGED = "The object changed while it was being loaded.";
export const OUTSIDE = 'A key cannot have "." or ".." between its slashes.';

/** By their settings, so that their sockets are used again, and a connection that is changed gets a new one. */
const clients = new Map<string, Promise<S3>>();

export async function bucketOf(context: SourceContext, connectionName: string, target: string): Promise<Bucket> {
  return new Bucket(await namedConnection(context, connectionName, ["s3"], target));
}

/** Amazon takes these literally, but another store or a proxy could resolve them, and leave the connection's prefix. */
export function hasDotSegment(key: string): boolean {
  return /(^|\/)\.\.?(\/|$)/.test(key);
}

/** The objects that an `s3` connection reaches. Keys are relative to its prefix. Whatever is not an object's fault is an `Outage`. */
export class Bucket implements ObjectStore {
  readonly location: string;
  readonly #prefix: string;

  constructor(readonly connection: ConnectionOf<"s3">) {
    this.#prefix = connection.prefix ?? "";
    this.location = `s3://${connection.bucket}/${this.#prefix}`;
  }

  keyOf(uri: string): string | undefined {
    return uri.startsWith(this.location) ? uri.slice(this.location.length) : undefined;
  }

  async find(key: string): Promise<FoundObject | string> {
    if (hasDotSegment(this.#prefix + key)) return OUTSIDE;
    if (key === "" || key.endsWith("/")) return "It is not an object. To load a folder, name it in prefixes.";
    const head = await this.#ask((s3) => s3.headObject(this.#object(key)).catch(unless(404)));
    if (head) return { key, size: head.ContentLength!, version: head.ETag! };
    // A reply to HEAD has no body to say whether it is the bucket that is missing.
    await this.#ask((s3) => s3.listObjectsV2(this.#listing(key, 1)).catch(unless(403)));
    return this.#prefix
      ? `${MISSING} Keys follow the connection's prefix, so this is ${this.location}${key}.`
      : MISSING;
  }

  async *list(prefix: string): AsyncGenerator<FoundObject> {
    let token: string | undefined;
    do {
      const page = await this.#ask((s3) => s3.listObjectsV2({ ...this.#listing(prefix), ContinuationToken: token }));
      for (const { Key, Size, ETag } of page.Contents ?? []) {
        // XML cannot hold every key, so they come encoded as in a form.
        const key = page.EncodingType === "url" ? decodeURIComponent(Key!.replaceAll("+", " ")) : Key!;
        if (!key.endsWith("/")) yield { key: key.slice(this.#prefix.length), size: Size!, version: ETag! };
      }
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (token !== undefined);
  }

  /** The bytes from `start` of exactly that version. */
  async *read({ key, size, version }: FoundObject, start: number): AsyncGenerator<Buffer> {
    if (start >= size) return;
    const request = async (position: number): Promise<unknown> => {
      const pinned = { ...this.#object(key), Range: `bytes=${position}-`, IfMatch: version };
      return (await this.#ask((s3) => s3.getObject(pinned).catch(blameObject))).Body;
    };
    yield* resumingChunks(request, start, (error) => this.#outage(error));
  }

  async write(key: string, content: Buffer, abortSignal: AbortSignal): Promise<void> {
    const object = { ...this.#object(key), Body: content, ContentType: "application/x-ndjson" };
    await this.#ask((s3) => s3.putObject(object, { abortSignal }));
  }

  async test(abortSignal: AbortSignal): Promise<void> {
    await this.#ask((s3) => s3.listObjectsV2(this.#listing("", 1), { abortSignal }));
  }

  #object(key: string): { Bucket: string; Key: string } {
    if (hasDotSegment(this.#prefix + key)) throw badArgument({ message: OUTSIDE });
    return { Bucket: this.connection.bucket, Key: this.#prefix + key };
  }

  #listing(
    prefix: string,
    MaxKeys?: number,
  ): { Bucket: string; Prefix: string; MaxKeys?: number; EncodingType: "url" } {
    return { Bucket: this.connection.bucket, Prefix: this.#prefix + prefix, MaxKeys, EncodingType: "url" };
  }

  async #ask<T>(request: (s3: S3) => Promise<T>): Promise<T> {
    try {
      return await request(await clientFor(this.connection));
    } catch (error) {
      throw error instanceof FileError ? error : this.#outage(error);
    }
  }

  #outage(cause: unknown): Outage {
    const { name, secrets } = this.connection;
    const advice = statusOf(cause) !== 403 ? "" : secrets ? " Check its secrets." : " It has no secrets.";
    const reason = statusOf(cause) === 403 && (cause as Error).name === "Unknown" ? "access denied" : reasonOf(cause);
    return new Outage(`The connection "${name}" cannot use ${this.location} (${reason}).${advice}`, { cause });
  }
}

function unless(status: number): (error: unknown) => undefined {
  return (error) => {
    if (statusOf(error) !== status) throw error;
  };
}

function blameObject(error: Error): never {
  if (error.name === "NoSuchKey") throw new FileError(MISSING);
  if (error.name === "InvalidObjectState") throw new FileError("The object is archived. Restore it first.");
  throw statusOf(error) === 412 || statusOf(error) === 416 ? new FileError(CHANGED) : error;
}

function clientFor({ awsEndpoint, region, secrets }: ConnectionOf<"s3">): Promise<S3> {
  const key = JSON.stringify([awsEndpoint, region, secrets]);
  if (clients.has(key)) return clients.get(key)!;
  if (clients.size === MOST_CLIENTS) clients.clear();
  const endpoint = awsEndpoint && (awsEndpoint.includes("://") ? awsEndpoint : `https://${awsEndpoint}`);
  // Each of these is stated, since the SDK would otherwise take the server's own from its environment.
  const config: S3ClientConfig = {
    region: region || "us-east-1",
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    defaultsMode: "legacy",
    credentials: { accessKeyId: secrets?.accessKeyId ?? "", secretAccessKey: secrets?.accessKeySecret ?? "" },
    ...(!secrets && { signer: { sign: async (request) => request } }),
    followRegionRedirects: true,
    forcePathStyle: Boolean(endpoint),
    // Many other stores do not know the checksums that Amazon has added.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  };
  return clients.set(key, connectS3(config)).get(key)!;
}
