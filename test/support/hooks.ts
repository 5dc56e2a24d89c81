import { afterAll, beforeEach } from "vitest";
import { cleanUp, takeOutput } from "./sandbox.js";

beforeEach(({ onTestFailed }) => {
  takeOutput();
  onTestFailed(() => void process.stderr.write(takeOutput()));
});

afterAll(cleanUp);
