import { readFileSync } from "node:fs";
import { badUsage } from "./exit.js";

/** The JSON object in the file that `--spec` names. What it holds is for the service to judge. */
export function readSpecFile<Spec>(path: string | undefined): Partial<Spec> {
  let spec: unknown;
  try {
    spec = path === undefined ? {} : JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw badUsage(`Cannot read the spec ${path}: ${(error as Error).message}`);
  }
  if (typeof spec === "object" && spec !== null && !Array.isArray(spec)) return spec;
  throw badUsage(`The spec ${path} must hold a JSON object.`);
}
