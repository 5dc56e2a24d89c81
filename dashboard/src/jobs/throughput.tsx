import { useState, type PointerEvent, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { grouped } from "tallyhouse/contract/counts";
import { Panel } from "../ui/panel";
import { compact } from "../ui/quantities";

type Rates = NonNullable<Schemas["Metrics"]["rates"]>;

const clock = (timestamp: string): string => timestamp.slice(11, 19);
const perSecond = (rate: number): string => `${grouped(Math.round(rate))} records/s`;

export function Throughput({ rates, isLive }: { rates: Rates; isLive: boolean }): ReactNode {
  const { recordsPerSecond } = rates;
  // A job that reads nothing takes no samples, so a live chart is drawn on to the present.
  const present = { timestamp: new Date().toISOString(), recordsPerSecond };
  const history =
    isLive && (rates.history.at(-1)?.timestamp ?? "") < present.timestamp ? [...rates.history, present] : rates.history;
  const [pointed, setPointed] = useState<number>();
  if (history.length === 0) return null;

  // Both axes run from 0 to 100, and the drawing is stretched to fit.
  const start = Date.parse(history[0]!.timestamp);
  const span = Date.parse(history.at(-1)!.timestamp) - start;
  const peak = Math.max(1, ...history.map((sample) => sample.recordsPerSecond));
  const points = history.map((sample) => ({
    x: span === 0 ? 100 : ((Date.parse(sample.timestamp) - start) / span) * 100,
    y: 100 - (sample.recordsPerSecond / peak) * 96,
  }));
  const line = `M0,${points[0]!.y} ${points.map(({ x, y }) => `L${x},${y}`).join(" ")}`;

  function point({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = points.map(({ x }) => Math.abs(x - ((clientX - left) / width) * 100));
    setPointed(distances.indexOf(Math.min(...distances)));
  }
  const sample = pointed === undefined ? undefined : history[pointed];
  const reading = sample
    ? `${perSecond(sample.recordsPerSecond)} at ${clock(sample.timestamp)}`
    : `${perSecond(recordsPerSecond)}${isLive ? " now" : ""}`;

  return (
    <Panel title="Throughput" aside={reading}>
      <figure className="chart padded">
        <small>{compact(peak)}/s</small>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`Throughput over time, at most ${perSecond(peak)}`}
          onPointerMove={point}
          onPointerLeave={() => setPointed(undefined)}
        >
          <path className="rule" d="M0,4H100 M0,52H100 M0,100H100" />
          <path className="area" d={`${line} V100 H0 Z`} />
          <path className="line" d={line} />
          {sample && <path className="cursor" d={`M${points[pointed!]!.x},0V100`} />}
        </svg>
        <figcaption>
          <small>{clock(history[0]!.timestamp)}</small>
          <small>{clock(history.at(-1)!.timestamp)} UTC</small>
        </figcaption>
      </figure>
    </Panel>
  );
}
