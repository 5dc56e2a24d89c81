#!/usr/bin/env node
import { CommanderError } from "commander";
import { CommandError, EXIT } from "./exit.js";
import { runCommand } from "./program.js";
import { plainLines } from "./terminal.js";

async function exitCodeOfCommand(): Promise<number> {
  try {
    return await runCommand(process.argv, process.env);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode && EXIT.usage;
    // A system error, such as a file that may not be read, says all there is to say. Anything else is a bug.
    const isExpected = error instanceof CommandError || (error instanceof Error && "syscall" in error);
    console.error(isExpected ? plainLines(error.message) : error);
    return error instanceof CommandError ? error.exitCode : EXIT.failed;
  }
}

const exitCode = await exitCodeOfCommand();
// Writes to a pipe are asynchronous, and exiting would cut them short.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(exitCode);
