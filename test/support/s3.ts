import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { condaPackages } from "./conda.js";
import { cleanEnvironment, freePort, kill, startProcess, temporaryFolder } from "./sandbox.js";
import { waitFor } from "./wait.js";

export type TestS3 = Awaited<ReturnType<typeof startS3>>;

const credentials = { accessKeyId: "test-access-key", secretAccessKey: "test-access-secret" };
const region = "us-east-1";

/** A real S3 server (MinIO) on loopback, with one empty bucket. It ends with the test file. */
export async function startS3() {
  const program = join(await condaPackages("minio-server"), "bin/minio");
  const folder = temporaryFolder();
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${address}`;
  const args = ["server", join(folder, "data"), "--quiet", "--address", address, "--certs-dir", join(folder, "certs")];
  const serverEnv = {
    ...cleanEnvironment(),
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    MINIO_BROWSER: "off",
    MINIO_UPDATE: "off",
    MINIO_CALLHOME_ENABLE: "off",
  };
  const config = { endpoint, region, credentials, forcePathStyle: true };
  const client = new S3(config);

  let child: ReturnType<typeof startProcess>;
  async function start(): Promise<void> {
    child = startProcess("s3", program, args, { env: serverEnv });
    await waitFor(() => client.listBuckets());
  }
  await start();
  const bucket = "test-bucket";
  await client.createBucket({ Bucket: bucket });

  return {
    endpoint,
    bucket,
    region,
    credentials,
    /** For an `S3Client` of the test's own. */
    config,
    client,
    put: (key: string, content: string | Uint8Array) => client.putObject({ Bucket: bucket, Key: key, Body: content }),
    /** For `startService({ env })`: keeps the service's storage under that prefix of the bucket. */
    storageEnv: (prefix = "tallyhouse") => ({
      TALLYHOUSE_STORAGE: `s3://${bucket}/${prefix}`,
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: "true",
    }),
    /** `kill -9`. `start` brings it back at the same address, with the same objects. */
    kill: () => kill(child),
    start,
  };
}
