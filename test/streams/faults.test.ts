import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { runProgram } from "../../src/cli/programs.js";
import { kafkaAt, startBroker } from "../support/kafka.js";
import { temporaryFolder } from "../support/sandbox.js";
import { startService } from "../support/service.js";
import { waitFor } from "../support/wait.js";
import { lines, range, startStream, typed, type Stream } from "./streams.js";

// These need a broker of their own, which they can kill and which asks for logins.

const folder = temporaryFolder();
const [keyFile, certificateFile, storeFile] = ["key", "certificate", "store"].map((name) => join(folder, name)) as [
  string,
  string,
  string,
];
await runProgram("openssl", [
  ..."req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" "),
  ...["-keyout", keyFile, "-out", certificateFile],
]);
const [key, certificates] = [readFileSync(keyFile, "utf8"), readFileSync(certificateFile, "utf8")];
writeFileSync(storeFile, key + certificates);

const [service, broker] = await Promise.all([
  startService(),
  startBroker({
    protocols: ["SSL", "SASL_SSL"],
    formatArguments: ["--add-scram", "SCRAM-SHA-512=[name=ann,password=scram-secret]"],
    settings: {
      "ssl.keystore.type": "PEM",
      "ssl.keystore.location": storeFile,
      "ssl.truststore.type": "PEM",
      "ssl.truststore.location": certificateFile,
      "listener.name.ssl.ssl.client.auth": "required",
      "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
      "listener.name.sasl_ssl.plain.sasl.jaas.config":
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_ann="plain-secret";',
      "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config":
        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
    },
  }),
]);
const kafka = await kafkaAt(broker.addresses.PLAINTEXT!);
afterAll(kafka.close);

const LONG_N = { source: { inputSchema: typed({ n: "long" }) } };
/** Every seventh is bad. */
const numbered = (n: number) => ({ n: n % 7 === 0 ? `#${n}` : n });

/** The numbers that are in the table or its rejects, as often as they are. */
async function accountedFor(stream: Stream): Promise<number[]> {
  const rejected = (await stream.rejects()).map(({ stageRecord }) => Number(stageRecord.n.slice(1)));
  return [...(await stream.column("n")), ...rejected].sort((a, b) => a - b);
}

test("logins and certificates are used, and a wrong one blocks a job until it is mended", async () => {
  await kafka.createTopic("secured");
  await kafka.send("secured", ['{"n":1}']);
  const truststore = { type: "pem", certificates };
  const plain = { type: "sasl_plain", username: "ann", password: "plain-secret" };
  const scram = { type: "sasl_scram", mechanism: "SCRAM-SHA-512", username: "ann", password: "scram-secret" };
  const tested = async (name: string, protocol: string, settings: object) => {
    const bootstrapServers = broker.addresses[protocol];
    await service.post("/connections", {
      name,
      type: "confluent",
      bootstrapServers,
      topicName: "secured",
      ...settings,
    });
    const { body } = await service.request("POST", `/connections/${name}/test`);
    return body.error?.message ?? body.status;
  };
  expect(await tested("plain", "SASL_SSL", { secrets: plain, ssl: { truststore } })).toBe("ok");
  expect(await tested("mutual", "SSL", { ssl: { truststore, keystore: { ...truststore, key } } })).toBe("ok");
  expect(await tested("untrusted", "SASL_SSL", { secrets: plain })).toMatch(
    /self-signed certificate.*check the connection's ssl/,
  );
  expect(await tested("anonymous", "SSL", { ssl: { truststore } })).toContain("check the connection's ssl");
  expect(await tested("clear", "SSL", {})).toContain("TLS");
  const refused = await tested("scram", "SASL_SSL", {
    secrets: { ...scram, password: "wrong-secret" },
    ssl: { truststore },
  });
  expect(refused).toContain("refused the login");
  expect(refused).not.toContain("wrong-secret");

  const stream = await startStream(service, "scram");
  expect((await stream.until(({ phase }) => phase === "blocked")).statusMessage).toBe(refused);
  await service.request("PATCH", "/connections/scram", { secrets: scram });
  await stream.read(1);
  await stream.set("canceled");
});

test(
  "numbered records are each accounted for once while workers are killed and frozen and the broker restarts",
  { timeout: 150_000 },
  async () => {
    await kafka.createTopic("numbers", 3);
    await service.post("/connections", {
      name: "numbers",
      type: "kafka",
      bootstrapServers: kafka.address,
      topicName: "numbers",
    });
    const stream = await startStream(service, "numbers", LONG_N);
    let sent = 0;
    const send = () => {
      const partition = (sent / 20) % 3;
      return kafka.send(
        "numbers",
        range(20, (sent += 20) - 20).map((n) => ({ partition, value: JSON.stringify(numbered(n)) })),
      );
    };
    /** Keeps sending until `condition` holds, and then until the job has read all that was sent by then. */
    const flow = async (condition = () => true) => {
      await waitFor(() => send().then(condition));
      const goal = sent;
      await waitFor(() => send().then(async () => (await stream.job()).totals.numRowsRead >= goal));
    };
    const during = (fault: Promise<unknown>) => {
      let done = false;
      void fault.then(() => (done = true));
      return flow(() => done);
    };

    await flow();
    await during(Promise.all([service.workers[0]!.kill(), service.startWorker()]));

    // The frozen worker holds messages that it has read, and wakes after another has committed them.
    const frozen = service.workers[0]!;
    frozen.freeze();
    await during(service.startWorker());
    frozen.wake();
    await flow();
    await waitFor(async () => (await stream.logged("JobReplanned")).join().includes("offsets were moved"));

    await send();
    await broker.kill();
    const { statusMessage, health } = await stream.until(({ phase }) => phase === "blocked");
    expect([statusMessage, health.code]).toEqual([
      expect.stringContaining("cannot be reached"),
      "lost_connection_to_source",
    ]);
    await broker.start();
    await kafka.awaitPartitions("numbers", 3);
    await flow();

    await stream.read(sent);
    expect((await stream.becomes("idle")).totals.numRowsRead).toBe(sent);
    expect(await accountedFor(stream)).toEqual(range(sent));
    await stream.set("canceled");
    await Promise.all([broker.kill(), frozen.kill()]);
  },
);

test("every pushed event that got a 200 is accounted for once across kill -9 of every process", async () => {
  await service.post("/connections", { name: "pushed", type: "push_streaming" });
  const stream = await startStream(service, "pushed", LONG_N);
  let [sent, failures, pushing] = [0, 0, true];
  async function pusher() {
    while (pushing) {
      const numbers = range(5, (sent += 5) - 5);
      const headers = { "Idempotency-Key": `from ${numbers[0]}` };
      await waitFor(async () => {
        const reply = await service
          .request("POST", "/events/pushed", lines(numbers.map(numbered)), { headers })
          .catch(() => {});
        return reply?.status === 200 || void failures++;
      });
    }
  }
  const pushers = range(3).map(pusher);

  await stream.read(100);
  await service.stop();
  await Promise.all([service.redis.start(), service.restartApi(), service.startWorker()]);
  const goal = sent + 100;
  await waitFor(() => sent >= goal);
  pushing = false;
  await Promise.all(pushers);

  await stream.read(sent);
  expect(failures).toBeGreaterThan(0);
  expect(await accountedFor(stream)).toEqual(range(sent));
  await stream.set("canceled");
});

test("events pushed after Redis is restored or emptied are not skipped, and those from before load once", async () => {
  const connect = () => service.post("/connections", { name: "restored", type: "push_streaming" });
  const push = (...numbers: number[]) => service.post("/events/restored", lines(numbers.map((n) => ({ n }))));
  const files = join(service.settings.dataFolder, "redis", "appendonlydir");
  const backup = join(temporaryFolder(), "redis");
  async function whileRedisIsDown(act: () => void) {
    await service.redis.kill();
    act();
    await service.redis.start();
    await waitFor(() => service.get("//readyz"));
  }

  await connect();
  const stream = await startStream(service, "restored", LONG_N);
  await stream.set("suspended");
  await push(1);
  await whileRedisIsDown(() => cpSync(files, backup, { recursive: true }));
  await push(2, 3, 4);
  await stream.set("running");
  await stream.read(4);

  await whileRedisIsDown(() => {
    rmSync(files, { recursive: true });
    cpSync(backup, files, { recursive: true });
  });
  await push(5);
  await stream.set("running");
  await stream.read(5);
  expect(await stream.column("n")).toEqual(range(5, 1));

  await whileRedisIsDown(() => rmSync(files, { recursive: true }));
  await connect();
  await push(6);
  const next = await startStream(service, "restored", LONG_N);
  await next.read(1);
  expect(await next.column("n")).toEqual(range(6, 1));
});
