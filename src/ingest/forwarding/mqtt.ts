import pLimit from "p-limit";
import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import type { StoredReject } from "../../rejects/reject.js";
import { namedConnection } from "../../sources/connections.js";
import { withMqtt } from "../../sources/mqtt.js";
import { asJson } from "./payloads.js";
import type { RejectTarget } from "./target.js";

/** As many as brokers commonly let a client leave unconfirmed. */
const IN_FLIGHT = 20;

export const MQTT_TARGET: RejectTarget<Schemas["MqttRejectTarget"]> = {
  async check(context, { connectionName, topicName }, at) {
    await namedConnection(context, connectionName, ["mqtt"], `${at}.connectionName`);
    if (!/^\$|[+#\p{Control}]/u.test(topicName) && Buffer.byteLength(topicName) <= 0xffff) return;
    const message = 'A topic to publish to cannot start with "$", or hold "+", "#" or a control character.';
    throw badArgument({ target: `${at}.topicName`, message });
  },

  async send(delivery, { connectionName, topicName }) {
    const connection = await namedConnection(delivery, connectionName, ["mqtt"], "connectionName");
    await withMqtt(connection, delivery.signal, async (client) => {
      const limit = pLimit(IN_FLIGHT);
      const publish = (reject: StoredReject): Promise<unknown> =>
        client.publishAsync(topicName, asJson(reject, delivery), { qos: 1 });
      await Promise.all(delivery.rejects.map((reject) => limit(publish, reject)));
    });
  },
};
