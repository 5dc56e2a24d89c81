import type { Handlers } from "./handler.js";
import { connectionRoutes } from "./routes/connections.js";
import { eventRoutes } from "./routes/events.js";
import { fileRoutes } from "./routes/files.js";
import { jobRoutes } from "./routes/jobs.js";
import { keyRoutes } from "./routes/keys.js";
import { projectRoutes } from "./routes/projects.js";
import { queryRoutes } from "./routes/query.js";
import { rejectRoutes } from "./routes/rejects.js";
import { serviceRoutes } from "./routes/service.js";
import { tableRoutes } from "./routes/tables.js";

/** The handler of each operation in openapi.yaml. */
export const HANDLERS: Handlers = {
  ...serviceRoutes,
  ...projectRoutes,
  ...keyRoutes,
  ...fileRoutes,
  ...connectionRoutes,
  ...eventRoutes,
  ...jobRoutes,
  ...rejectRoutes,
  ...queryRoutes,
  ...tableRoutes,
};
