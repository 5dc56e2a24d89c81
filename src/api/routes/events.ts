import { requireConnection } from "../../catalog/connections.js";
import { badArgument } from "../../contract/errors.js";
import { appendEvents } from "../../sources/streams/backlog.js";
import type { Handlers } from "../handler.js";

export const eventRoutes: Handlers = {
  async pushEvents({ stores, project, params, body, actionId, request }) {
    const { id, name, type } = await requireConnection(stores, project, params.connectionName);
    if (type !== "push_streaming") {
      throw badArgument({ message: `Events go to a connection of type "push_streaming", and "${name}" is "${type}".` });
    }
    const onceId = request.get("Idempotency-Key") === undefined ? undefined : actionId;
    return { accepted: await appendEvents(stores.redis, id, body, onceId) };
  },
};
