import { expect, test } from "vitest";
import { partitionEdgeProblem, readInterval, showInterval } from "../../src/tables/intervals.js";

test.each([
  ["2025/2025-02", "2025-01-01T00:00:00.000Z/2025-02-01T00:00:00.000Z"],
  ["0001-01-01 03:04/2025-01-01T03:04:05.6+02", "0001-01-01T03:04:00.000Z/2025-01-01T01:04:05.600Z"],
  ["2025-01-01T00-0530/2025-01-02T00:00:00.001000Z", "2025-01-01T05:30:00.000Z/2025-01-02T00:00:00.001Z"],
])("the interval %s is %s", (text, meant) => {
  expect(showInterval(readInterval(text, "interval"))).toBe(meant);
});

test.each(["2025", "2025-02-30/2026", "2025/2026/2027", "2025/P1D", "2025/2025", "2025/2026-01-01T00:00:00.0001"])(
  "%s is no interval",
  (text) => expect(() => readInterval(text, "interval")).toThrow(/^interval: /),
);

test.each([
  ["2023-11-01/2023-11-30T00:00:00.001", "month", "2023-11-01T00:00:00.000Z/2023-12-01T00:00:00.000Z"],
  ["2023-02-15/2023-10-02", "quarter", "2023-01-01T00:00:00.000Z/2024-01-01T00:00:00.000Z"],
  ["1969-12-31/1970-01-06", "week", "1969-12-29T00:00:00.000Z/1970-01-12T00:00:00.000Z"],
  ["2025-01-01T07/2025-01-01T09", "eight_hour", "2025-01-01T00:00:00.000Z/2025-01-01T16:00:00.000Z"],
])("%s is off the edges of a %s, and the refusal shows %s, which is on them", (text, granularity, whole) => {
  expect(partitionEdgeProblem(readInterval(text, ""), granularity)?.message).toContain(whole);
  expect(partitionEdgeProblem(readInterval(whole, ""), granularity)).toBeUndefined();
});

test("a table of one partition is replaced whole or not at all", () => {
  expect(partitionEdgeProblem({}, "all")).toBeUndefined();
  expect(partitionEdgeProblem({ from: 0 }, "all")?.message).toContain("replace all of it");
});
