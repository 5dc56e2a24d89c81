import createFetchClient, { type Client } from "openapi-fetch";
import type { paths } from "../contract/generated.js";
import { parseTrustedJson, stringifyJson } from "../contract/json.js";
import { readError } from "./errors.js";

export interface ClientOptions {
  /** Such as `http://127.0.0.1:4180`. */
  baseUrl: string;
  apiKey: string;
  /** `default` if absent. */
  project?: string;
  fetch?: (request: Request) => Promise<Response>;
}

export type Api = Client<paths>;

/** openapi-fetch with the key added, long numbers kept exact both ways, and refusals thrown. */
export function createApi({ baseUrl, apiKey, fetch }: ClientOptions): Api {
  const api = createFetchClient<paths>({
    baseUrl,
    ...(fetch && { fetch }),
    headers: { Authorization: `Bearer ${apiKey}` },
    bodySerializer: (body: unknown) =>
      body instanceof FormData || typeof body === "string" ? body : stringifyJson(body),
  });
  api.use({
    async onResponse({ response, options }) {
      if (response.status >= 400) throw await readError(response);
      if (options.parseAs !== "json" || response.status === 204 || response.status === 304) return undefined;
      return withExactJson(response, await response.text());
    },
  });
  return api;
}

/** openapi-fetch has no option for a parser, but calls `json()` on a reply that states its length. */
function withExactJson({ status, headers }: Response, text: string): Response {
  const response = new Response(text, { status, headers });
  response.headers.set("Content-Length", String(text.length));
  return Object.assign(response, { json: async () => parseTrustedJson(text) });
}
