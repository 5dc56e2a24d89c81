import { stringify } from "lossless-json";

/** A request as indented JSON, with long numbers exact. */
export function prettyJson(request: unknown): string {
  return stringify(request, undefined, 2)!;
}
