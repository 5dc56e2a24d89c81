import { RequestError } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import { encodeEntry } from "./entries.js";
import type { Stores } from "./stores.js";

const DEFAULT_PROJECT = "default";

/** A project is its folder in storage, so it outlasts Redis as its tables do. */
export async function listProjects({ storage }: Stores): Promise<string[]> {
  return [...new Set([DEFAULT_PROJECT, ...(await storage.folders("projects"))])].sort();
}

/** Expects a name that the contract allows, which is safe in keys and paths. */
export async function createProject({ storage }: Stores, name: string): Promise<void> {
  const entry = Buffer.from(encodeEntry({ name, createdTimestamp: new Date().toISOString() }));
  if (name === DEFAULT_PROJECT || !(await storage.create(`projects/${name}/project.json`, entry))) {
    throw new RequestError("StateConflict", `There is already a project named "${name}".`, "name");
  }
}

/** Makes a check that throws a 404 for an unknown project. Projects are never removed, so it remembers those seen. */
export function projectChecker(stores: Stores): (project: string) => Promise<void> {
  let known = new Set([DEFAULT_PROJECT]);
  return async (project) => {
    if (!known.has(project)) known = new Set(await listProjects(stores));
    if (!known.has(project)) {
      throw new RequestError("ObjectNotFound", `There is no project "${project}".${didYouMean(project, known)}`);
    }
  };
}
