import { badArgument } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { unpackEnvelope } from "../../formats/messages/message.js";
import { messageOf, rejectId, type StoredReject } from "../../rejects/reject.js";
import { namedConnection } from "../../sources/connections.js";
import { produce, type Outgoing } from "../../sources/streams/kafka/produce.js";
import { payloadOf } from "./payloads.js";
import type { Delivery, RejectTarget } from "./target.js";

const TYPES = ["kafka", "confluent"] as const;
/** A record can be wrong in thousands of columns, and its message must still fit. */
const MOST_ERRORS = 20;

export const KAFKA_TARGET: RejectTarget<Schemas["KafkaRejectTarget"]> = {
  async check(context, { connectionName, topicName }, at) {
    await namedConnection(context, connectionName, TYPES, `${at}.connectionName`);
    if (/^(?!\.\.?$)[\w.-]{1,249}$/.test(topicName)) return;
    const message = "A topic's name has up to 249 letters, digits, dots, dashes and underscores.";
    throw badArgument({ target: `${at}.topicName`, message });
  },

  async send(delivery, { connectionName, topicName }) {
    const connection = await namedConnection(delivery, connectionName, TYPES, "connectionName");
    const messages = delivery.rejects.map((reject) => messageFor(delivery, reject));
    await produce(connection, topicName, messages, delivery.signal);
  },
};

/** The headers about an error come once for each, in order. One that does not apply is empty. */
function messageFor({ jobId, recordPolicy }: Delivery, reject: StoredReject): Outgoing {
  const { sourceName, recordNumber, partition, offset, byteOffset, envelope } = reject.origin;
  const headers = [
    {
      reject_id: rejectId(reject.ownerId, reject.number),
      job_id: jobId,
      source_name: sourceName,
      partition_id: partition,
      record_number: recordNumber,
      record_offset: offset ?? byteOffset,
    },
    ...reject.errors.slice(0, MOST_ERRORS).map((error, index) => ({
      error_index: index,
      error_code: error.cause.code,
      error_message: messageOf(error),
      field_index: error.cause.fieldIndex,
      column_name: error.cause.columnName,
    })),
  ];
  return {
    key: (envelope !== undefined && unpackEnvelope(envelope).key) || undefined,
    value: payloadOf(reject, recordPolicy),
    headers: headers.flatMap((group) =>
      Object.entries(group).map(([name, value]): [string, string] => [name, String(value ?? "")]),
    ),
  };
}
