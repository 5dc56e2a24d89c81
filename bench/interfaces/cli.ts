import assert from "node:assert";
import { EXIT } from "../../src/cli/exit.js";
import { tallyhouse } from "../../test/support/commands.js";
import type { UserMaker } from "./user.js";

export const commandUser: UserMaker = async ({ url, adminKey }) => {
  async function run(expected: number, ...args: string[]): Promise<string> {
    const env = { TALLYHOUSE_URL: url, TALLYHOUSE_API_KEY: adminKey };
    const { code, stdout, stderr } = await tallyhouse(args, { env }).done;
    assert.equal(code, expected, stderr);
    return stdout;
  }
  return {
    async visit({ path, sql }) {
      let id = "";
      return {
        "Upload and preview": () => run(EXIT.rejects, "load", "--preview", path),
        Load: async () => ({ id } = JSON.parse(await run(EXIT.rejects, "load", "--json", path)) as { id: string }),
        "A page of rejects": () => run(EXIT.ok, "rejects", id),
        Replay: () => run(EXIT.rejects, "replay", id),
        Query: () => run(EXIT.ok, "query", sql),
      };
    },
  };
};
