const UNAVAILABLE = /^(Command timed out|Connection is closed|(LOADING|OOM|READONLY|MISCONF|BUSY|MASTERDOWN) )/;

export function isRedisOutage(error: unknown): boolean {
  return error instanceof Error && (error.name === "MaxRetriesPerRequestError" || UNAVAILABLE.test(error.message));
}
