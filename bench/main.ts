import { availableParallelism, cpus } from "node:os";
import { InvalidArgumentError, program } from "commander";
import { cleanUp, takeOutput } from "../test/support/sandbox.js";
import { BENCHMARKS } from "./benchmarks.js";
import type { Report, RunOptions } from "./suites/suite.js";

function count(text: string): number {
  if (Number.isInteger(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

function markdown({ title, rows }: Report): string {
  const headings = Object.keys(rows[0]!);
  const widths = headings.map((heading) => Math.max(heading.length, ...rows.map((row) => row[heading]!.length)));
  const lines = [headings, widths.map((width) => "-".repeat(width)), ...rows.map((row) => Object.values(row))];
  const table = lines.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`);
  return [title, "", ...table].join("\n");
}

const allNames = BENCHMARKS.map(({ name }) => `  ${name}`).join("\n");
program
  .name("npm run bench --")
  .argument("[name...]", "benchmarks, or parts of their names such as orders or orders/csv (default: all)")
  .option("--records <n>", "records in each workload, for a smaller run", count)
  .option("--runs <n>", "runs of which the median is reported", count, 5)
  .addHelpText("after", `\nBenchmarks:\n${allNames}`)
  .parse();

const matches = (name: string, wanted: string): boolean => `/${name}/`.includes(`/${wanted}/`);
const unknown = program.args.find((wanted) => !BENCHMARKS.some(({ name }) => matches(name, wanted)));
if (unknown) program.error(`No benchmark is named "${unknown}". These are:\n${allNames}`);

process.once("SIGINT", () => void cleanUp().then(() => process.exit(130)));
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const { name, run } of BENCHMARKS) {
  if (program.args.length > 0 && !program.args.some((wanted) => matches(name, wanted))) continue;
  console.log(`\n### ${name}\n`);
  try {
    console.log(markdown(await run(program.opts<RunOptions>())));
  } catch (error) {
    console.error(takeOutput(), error);
    process.exitCode = 1;
  }
  await cleanUp();
}
