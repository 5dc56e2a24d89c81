export const EXIT = { ok: 0, failed: 1, usage: 2, rejects: 3, interrupted: 130 } as const;

/** Ends a command with a message for the person who ran it, and no stack trace. */
export class CommandError extends Error {
  override readonly name = "CommandError";

  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}

export function badUsage(message: string): CommandError {
  return new CommandError(message, EXIT.usage);
}
