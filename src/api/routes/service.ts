import { Readable } from "node:stream";
import { prometheusContentType } from "prom-client";
import type { Handlers } from "../handler.js";
import { scrape } from "../metrics/scrape.js";
import { streamed } from "../reply.js";

export const serviceRoutes: Handlers = {
  getHealth: async () => ({ status: "ok" }),

  async getReadiness({ stores }) {
    await stores.redis.ping();
    return { status: "ok" };
  },

  async getPrometheusMetrics({ stores, requestMetrics, caller }) {
    return streamed(prometheusContentType, Readable.from(await scrape(stores, requestMetrics, caller.project)));
  },
};
