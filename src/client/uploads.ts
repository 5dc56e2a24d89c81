import type { Schemas, Tallyhouse } from "./client.js";
import { undefinedOn } from "./errors.js";

export function findUpload({ api, projectId }: Tallyhouse, fileName: string): Promise<Schemas["File"] | undefined> {
  return api
    .GET("/v1/projects/{projectId}/files/{fileName}", { params: { path: { projectId, fileName } } })
    .then(({ data }) => data, undefinedOn(404));
}
