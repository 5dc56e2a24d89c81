import { createProject, listProjects } from "../../catalog/projects.js";
import type { Schemas } from "../../contract/schemas.js";
import type { Handlers } from "../handler.js";

export const projectRoutes: Handlers = {
  async listProjects({ stores, caller }) {
    return (caller.project === undefined ? await listProjects(stores) : [caller.project]).map(showProject);
  },

  async createProject({ stores, body }) {
    await createProject(stores, body.name);
    return showProject(body.name);
  },
};

function showProject(name: string): Schemas["Project"] {
  return { metadata: { uid: name, name } };
}
