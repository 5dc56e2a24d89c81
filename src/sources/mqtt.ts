import type { MqttClient } from "mqtt";
import type { ConnectionOf } from "../catalog/connections.js";
import { Outage } from "../contract/errors.js";

const CONNECT_TIMEOUT_MS = 5000;

/** Lends `use` a client that is logged in. Throws `Outage` if the broker cannot be reached, or is lost meanwhile. */
export async function withMqtt(
  { name, url, secrets }: ConnectionOf<"mqtt">,
  signal: AbortSignal,
  use: (client: MqttClient) => Promise<void>,
): Promise<void> {
  const { connect } = (await import("mqtt")).default;
  const { username, password } = secrets ?? {};
  const client = connect(url, { username, password, reconnectPeriod: 0, connectTimeout: CONNECT_TIMEOUT_MS });
  try {
    // The client would keep unconfirmed messages for a connection that never comes.
    await new Promise<void>((resolve, reject) => {
      client.on("error", reject).on("close", () => reject(new Error("It closed the connection")));
      signal.addEventListener("abort", () => reject(new Error("It did not answer in time")));
      client.once("connect", () => use(client).then(resolve, reject));
    });
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Outage(`The MQTT broker of the connection "${name}" cannot be used: ${message || code}.`);
  } finally {
    client.end(true);
  }
}
