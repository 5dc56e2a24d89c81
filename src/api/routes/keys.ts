import { createKey, listKeys, revokeKey, type ApiKey } from "../../catalog/keys.js";
import { RequestError } from "../../contract/errors.js";
import type { Schemas } from "../../contract/schemas.js";
import { requirePermission } from "../auth.js";
import type { Handlers } from "../handler.js";
import { pageOf } from "../paging.js";

export const keyRoutes: Handlers = {
  async listApiKeys({ stores, project, query }) {
    return pageOf((await listKeys(stores, project)).map(showKey), query);
  },

  async createApiKey({ stores, project, caller, body }) {
    for (const permission of body.permissions) requirePermission(caller, permission, "grant it");
    const { key, secret } = await createKey(stores, project, body);
    return { ...showKey(key), apiKey: secret };
  },

  async deleteApiKey({ stores, project, params }) {
    if (!(await revokeKey(stores, project, params.keyId))) {
      throw new RequestError("ObjectNotFound", "This project has no API key with that id.");
    }
  },
};

function showKey({ id, name, permissions, createdTimestamp }: ApiKey): Schemas["ApiKey"] {
  return { id, name, permissions, createdTimestamp };
}
