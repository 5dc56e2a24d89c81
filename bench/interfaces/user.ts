import type { Service } from "../../test/support/service.js";

/** What a user does with one file, in order. Each step ends when its result is shown, and throws if that is wrong. */
export interface Visit {
  "Upload and preview"(): Promise<unknown>;
  Load(): Promise<unknown>;
  "A page of rejects"(): Promise<unknown>;
  Replay(): Promise<unknown>;
  Query(): Promise<unknown>;
}

/** The file's name gives its table's, and no other visit uses either. */
export interface Errand {
  path: string;
  table: string;
  sql: string;
}

/** One way of working with a service. */
export interface User {
  visit(errand: Errand): Promise<Visit>;
  close?(): Promise<void>;
}

export type UserMaker = (service: Service) => Promise<User>;
