export const STATUS_BY_CODE = {
  BadArgument: 400,
  InvalidAuthentication: 401,
  Forbidden: 403,
  ObjectNotFound: 404,
  StateConflict: 409,
  PayloadTooLarge: 413,
  UnsupportedMediaType: 415,
  TooManyRequests: 429,
  ServiceUnavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** One thing that is wrong with a request. `target` is a dotted path such as `mappings[2].expression`. */
export interface Problem {
  message: string;
  target?: string;
}

/** The request or the spec is at fault, so trying again cannot help. Its message is written for the caller. */
export class RequestError extends Error {
  override readonly name = "RequestError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly target?: string,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

/** A 400 that reports every problem at once, each led by its path. */
export function badArgument(...problems: Problem[]): RequestError {
  const message = problems.map(({ message, target }) => (target ? `${target}: ${message}` : message)).join(" ");
  return new RequestError("BadArgument", message, problems[0]?.target, problems);
}

/** A store, broker or registry cannot be reached. The work is retried; nothing is rejected or skipped. */
export class Outage extends Error {
  override readonly name = "Outage";
}

/** An input file is missing, cut short, changed or not of its format. The job's `onFileError` decides what follows. */
export class FileError extends Error {
  override readonly name = "FileError";
}
