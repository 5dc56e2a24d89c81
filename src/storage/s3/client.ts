import type { S3, S3ClientConfig } from "@aws-sdk/client-s3";

/** The SDK takes a while to load, so it is loaded here, on first use. Left to itself it would wait for ever. */
export async function connectS3(config: S3ClientConfig): Promise<S3> {
  // Its notice about later releases and this Node.js would be the one line of the log that is not JSON.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const { S3 } = await import("@aws-sdk/client-s3");
  return new S3({ requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000 }, ...config });
}

/** What the usual `AWS_*` variables leave open. The SDK itself reads the endpoint and finds the credentials. */
export function configFromEnvironment(env: NodeJS.ProcessEnv): S3ClientConfig {
  return {
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1",
    followRegionRedirects: true,
    // A store of one's own seldom has a host name for each bucket.
    forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
  };
}

/** The HTTP status of the reply behind an error of the SDK, if there was a reply. */
export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;
}

export function reasonOf(error: unknown): string {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return statusOf(error) === undefined ? message || (code ?? name) : `${name}: ${message}`;
}

/**
 * The rest of an object from `start`, in one request. A slow reader's connection may be dropped, and it goes on from
 * where it was. `request` gives the body of a reply, or nothing at the object's end.
 */
export async function* resumingChunks(
  request: (position: number) => Promise<unknown>,
  start: number,
  outage: (cause: unknown) => Error,
): AsyncGenerator<Buffer, void> {
  for (let position = start; ;) {
    const [from, body] = [position, await request(position)];
    try {
      for await (const chunk of (body ?? []) as AsyncIterable<Buffer>) {
        position += chunk.length;
        yield chunk;
      }
      return;
    } catch (error) {
      if (position === from) throw outage(error);
    }
  }
}
