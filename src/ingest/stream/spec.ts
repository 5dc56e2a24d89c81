import type { Schemas } from "../../contract/schemas.js";
import type { FormatSettings } from "../../formats/format.js";
import { MessageReader } from "../../formats/messages/reader.js";
import { schemaFinder } from "../../sources/registry.js";
import type { SourceContext } from "../../sources/source.js";
import { readPeriod } from "../../sql/time/periods.js";
import type { TimeFilter } from "../pipeline/work.js";
import { intervalFilters } from "../rewrites/replace.js";

export type StreamSpec = Schemas["StreamingJobSpec"];

/** Messages are JSON unless the spec says otherwise. They have no header, so CSV may take its names from the input schema. */
export function messageSettings({ source: { formatSettings = {}, inputSchema = [] } }: StreamSpec): FormatSettings {
  const settle = (settings: FormatSettings): FormatSettings => ({
    format: "nd-json",
    ...(settings.format === "csv" && { columns: inputSchema.map(({ name }) => name) }),
    ...settings,
  });
  return formatSettings.format === "kafka"
    ? { ...formatSettings, valueFormat: settle(formatSettings.valueFormat ?? {}) }
    : settle(formatSettings);
}

export function openReader(context: SourceContext, spec: StreamSpec): Promise<MessageReader> {
  return MessageReader.open(messageSettings(spec), schemaFinder(context));
}

/** Which times the stream keeps, as of `now`. */
export function timeFiltersOf(spec: StreamSpec, now: number): TimeFilter[] {
  const { lateMessageRejectionPeriod: late, earlyMessageRejectionPeriod: early } = spec;
  const from = late === undefined ? undefined : shifted(now, late, -1);
  const to = early === undefined ? undefined : shifted(now, early, 1);
  const periods: TimeFilter[] =
    (from ?? to) === undefined ? [] : [{ reason: "rejectionPeriod", intervals: [{ from, to }] }];
  return [...intervalFilters(spec), ...periods];
}

function shifted(time: number, period: string, sign: 1 | -1): number {
  const { months, days, millis } = readPeriod(period);
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + sign * months);
  // A month before 31 March is the last day of February.
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return date.getTime() + sign * (days * 86_400_000 + millis);
}
