import { join } from "node:path";
import { cacheFolder, installFromCondaForge, installOnce } from "../../src/cli/programs.js";

/**
 * The folder that holds these conda-forge packages, with their programs in bin/. They are installed on first use, and
 * test files that ask at once take turns. Example: `condaPackages("apache-solr=10.0.0", "--no-deps")`.
 */
export async function condaPackages(...args: string[]): Promise<string> {
  const folder = join(cacheFolder(process.env), "test", args.join(" ").replace(/[^\w.]+/g, "-"));
  await installOnce(folder, () => installFromCondaForge(folder, args, process.env));
  return folder;
}
