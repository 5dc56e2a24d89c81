import type { Schemas } from "../contract/schemas.js";

type ErrorBody = Schemas["ErrorReply"]["error"];

/** The service refused a request. A service that cannot be reached throws whatever `fetch` does. */
export class TallyhouseError extends Error {
  override readonly name = "TallyhouseError";
  readonly status: number;
  readonly code: ErrorBody["code"];
  /** The dotted path of what is wrong in the request. */
  readonly target?: string;
  readonly details: Schemas["ErrorDetail"][];
  readonly requestId?: string;

  constructor({ status, headers }: Response, { code, message, target, details = [] }: ErrorBody) {
    super(message);
    this.status = status;
    this.code = code;
    this.target = target;
    this.details = details;
    this.requestId = headers.get("X-Request-Id") ?? undefined;
  }
}

export async function readError(response: Response): Promise<TallyhouseError> {
  // A proxy in between answers in its own way.
  const body = (await response.json().catch(() => undefined)) as Partial<Schemas["ErrorReply"]> | undefined;
  if (body?.error?.code) return new TallyhouseError(response, body.error);
  const code = [502, 503, 504].includes(response.status) ? "ServiceUnavailable" : "InternalError";
  return new TallyhouseError(response, { code, message: `${response.url} answered ${response.status}.` });
}

/** For `catch`: one status is an answer, and not a failure. */
export function undefinedOn(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof TallyhouseError && error.status === status)) throw error;
  };
}
