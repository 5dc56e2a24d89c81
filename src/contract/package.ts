import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const ROOT = dirname(createRequire(import.meta.url).resolve("tallyhouse/package.json"));

/** The path of one of the package's own files. The build bundles modules, so none can go by where it is itself. */
export function packagePath(path: string): string {
  return join(ROOT, path);
}
