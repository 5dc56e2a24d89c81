import {
  createConnection,
  deleteConnection,
  listConnections,
  requireConnection,
  updateConnection,
  viewConnection,
} from "../../catalog/connections.js";
import type { Schemas } from "../../contract/schemas.js";
import { needsConnections } from "../../jobs/holds.js";
import { testConnection } from "../../sources/connection-tests.js";
import { dropBacklog } from "../../sources/streams/backlog.js";
import type { Call, Handlers } from "../handler.js";
import { pageOf } from "../paging.js";
import { projectPath } from "../reply.js";

type View = Schemas["ConnectionView"];

export const connectionRoutes: Handlers = {
  async listConnections(call) {
    const views = await listConnections(call.stores, call.project);
    return pageOf(
      views.map((view) => show(call, view)),
      call.query,
    );
  },

  async createConnection(call) {
    return show(call, await createConnection(call.stores, call.project, call.body));
  },

  async getConnection(call) {
    return show(call, await viewConnection(call.stores, call.project, call.params.connectionName));
  },

  async updateConnection(call) {
    return show(call, await updateConnection(call.stores, call.project, call.params.connectionName, call.body));
  },

  async deleteConnection({ stores, project, params }) {
    const id = await deleteConnection(stores, project, params.connectionName, (job) => needsConnections(stores, job));
    await dropBacklog(stores.redis, id);
  },

  async testConnection({ stores, project, params, signal }) {
    await testConnection(stores, await requireConnection(stores, project, params.connectionName), signal);
    return { status: "ok" };
  },
};

function show({ request, project }: Pick<Call, "request" | "project">, view: View): View {
  if (view.type !== "push_streaming") return view;
  // Only this caller sees the result, so its word on how it reached us is good enough.
  const scheme = request.get("X-Forwarded-Proto") === "https" ? "https" : "http";
  return { ...view, endpointUrl: `${scheme}://${request.get("Host")}${projectPath(project, "events", view.name)}` };
}
