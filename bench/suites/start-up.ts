import { cleanEnvironment, startProcess, temporaryFolder } from "../../test/support/sandbox.js";
import { MAIN_SCRIPT, startTestRedis } from "../../test/support/service.js";
import { elapsedMs, median, milliseconds, type Benchmark } from "./suite.js";

const COMMANDS: [args: string[], until: string, printed: RegExp][] = [
  [["api"], "It listens", /listens on/],
  [["worker"], "It takes jobs", /worker is ready/],
  [["serve"], "It prints the dashboard's link", /Dashboard/],
  [["serve", "examples/orders.ndjson"], "It has loaded the file", /293 loaded/],
];

export const START_UP: Benchmark = {
  name: "api/start-up",
  async run({ runs }) {
    const redis = await startTestRedis();
    const rows = [];
    for (const [args, until, printed] of COMMANDS) {
      const times = [];
      for (let run = 0; run < runs; run++) {
        const own = { TALLYHOUSE_PORT: "0", TALLYHOUSE_DATA_DIR: temporaryFolder() };
        const env = { ...cleanEnvironment(), ...own, REDIS_URL: args[0] === "serve" ? "" : redis.url };
        const child = startProcess(args[0]!, process.execPath, [MAIN_SCRIPT, ...args], { env });
        times.push(await elapsedMs(() => child.printed(printed)));
        await child.stop();
      }
      rows.push({ Command: `\`${args.join(" ")}\``, Until: until, Median: milliseconds(median(times)) });
    }
    return { title: "From starting the command, with an empty data folder", rows };
  },
};
