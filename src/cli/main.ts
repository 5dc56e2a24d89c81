#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { CommandError, EXIT } from "./exit.js";

const program = new Command("tallyhouse").description("Loads data, and accounts for every record.").exitOverride();

program
  .command("api")
  .description("run the API alone")
  .action(async () => (await import("./roles.js")).runApi(process.env));

program
  .command("worker")
  .description("run a worker alone")
  .action(async () => (await import("./roles.js")).runWorker(process.env));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && EXIT.usage);
  console.error(error instanceof CommandError ? error.message : error);
  process.exitCode = error instanceof CommandError ? error.exitCode : EXIT.failed;
}
process.exit();
