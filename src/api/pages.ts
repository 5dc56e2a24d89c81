import { readFile } from "node:fs/promises";
import express, { Router } from "express";
import { DOCUMENT_PATH } from "../contract/document.js";
import { packagePath } from "../contract/package.js";
import { referencePage } from "./reference/page.js";
import { REFERENCE_STYLE } from "./reference/style.js";

const DASHBOARD_FOLDER = packagePath("dist/dashboard");

/** Pages show records, which anyone may have written: nothing runs or loads unless it is one of our own files. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

/** What is served without a key: the API's description, its reference, and the dashboard's files. */
export function pages(): Router {
  const router = Router();
  router.use((_request, response, next) => {
    response.set({ "Content-Security-Policy": CONTENT_SECURITY_POLICY, "Referrer-Policy": "no-referrer" });
    next();
  });
  router.get("/openapi.yaml", async (_request, response) => {
    response.type("application/yaml; charset=utf-8").send(await readFile(DOCUMENT_PATH));
  });
  let reference: string | undefined;
  router.get("/docs", (_request, response) => response.type("html").send((reference ??= referencePage())));
  router.get("/docs/style.css", (_request, response) => response.type("css").send(REFERENCE_STYLE));
  router.use(express.static(DASHBOARD_FOLDER, { redirect: false, acceptRanges: false }));
  router.use((request, response, next) => {
    // The dashboard's own routes, such as /jobs/123 and /tables/a.b, are all one page.
    const isPage = request.headers.accept?.includes("text/html") && !request.path.startsWith("/v1/");
    if (request.method === "GET" && isPage)
      response.sendFile("index.html", { root: DASHBOARD_FOLDER, acceptRanges: false });
    else next();
  });
  return router;
}
