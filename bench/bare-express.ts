// The yardstick for polling: an Express route that answers with the JSON in its argument, and does nothing else.
import type { AddressInfo } from "node:net";
import express from "express";

const body: unknown = JSON.parse(process.argv[2]!);
const server = express()
  .get("/v1/projects/:projectId/jobs/:jobId/logs", (_request, response) => response.json(body))
  .listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
