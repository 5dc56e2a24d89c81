import { createProject, listProjects } from "../../catalog/projects.js";
import { apiDocument } from "../../contract/document.js";
import type { Schemas } from "../../contract/schemas.js";
import { countWorkers } from "../../jobs/queue.js";
import { isAdmin } from "../auth.js";
import type { Handlers } from "../handler.js";

export const projectRoutes: Handlers = {
  async listProjects({ stores, caller }) {
    return (caller.project === undefined ? await listProjects(stores) : [caller.project]).map(showProject);
  },

  async createProject({ stores, body }) {
    await createProject(stores, body.name);
    return showProject(body.name);
  },

  async getStatus({ stores, caller }) {
    const { id, name, permissions } = caller;
    return {
      version: apiDocument().info.version,
      workers: await countWorkers(stores),
      caller: { id, name, admin: isAdmin(caller), permissions },
    };
  },
};

function showProject(name: string): Schemas["Project"] {
  return { metadata: { uid: name, name } };
}
