import type { Handlers } from "./handler.js";
import { connectionRoutes } from "./routes/connections.js";
import { fileRoutes } from "./routes/files.js";
import { keyRoutes } from "./routes/keys.js";
import { projectRoutes } from "./routes/projects.js";
import { serviceRoutes } from "./routes/service.js";

/** The handler of each operation in openapi.yaml. */
export const HANDLERS: Handlers = {
  ...serviceRoutes,
  ...projectRoutes,
  ...keyRoutes,
  ...fileRoutes,
  ...connectionRoutes,
};
