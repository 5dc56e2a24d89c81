import type { components } from "./generated.js";

/** Every shape that openapi.yaml names, such as `Schemas["JobSpec"]`. */
export type Schemas = components["schemas"];
