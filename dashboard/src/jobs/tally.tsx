import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { grouped } from "tallyhouse/contract/counts";
import { percent } from "../ui/quantities";

type Totals = Schemas["Totals"];
type Outcome = "loaded" | "rejected" | "filtered";

const FILTER_REASONS = {
  filterExpression: "by the filter",
  interval: "outside the interval",
  rejectionPeriod: "too early or late",
  tombstone: "tombstones",
};

export function outcomesOf(totals: Totals): Record<Outcome, number> {
  return {
    loaded: totals.numRowsProcessed + totals.numRowsProcessedWithWarning,
    rejected: totals.numRowsSkippedByError,
    filtered: totals.numRowsSkippedByFilter,
  };
}

interface BarProps {
  totals: Totals;
  /** How much of the source has been read, from 0 to 1. */
  progress?: number;
  /** The job ended without committing the records that it accepted. */
  isVoid?: boolean;
}

export function TallyBar({ totals, progress = 1, isVoid }: BarProps): ReactNode {
  const parts = Object.entries(outcomesOf(totals)).map(([name, count]) => ({
    name: isVoid && name === "loaded" ? "uncommitted" : name,
    count,
  }));
  const label = parts.map(({ name, count }) => `${grouped(count)} ${name}`).join(", ");
  return (
    <div className="tally-bar" role="img" aria-label={label} title={label}>
      <div style={{ width: `${progress * 100}%` }}>
        {parts.map(({ name, count }) => count > 0 && <span key={name} className={name} style={{ flexGrow: count }} />)}
      </div>
    </div>
  );
}

interface TallyProps extends BarProps {
  filteredBy?: Schemas["FilteredBy"];
  /** What to call the accepted records, such as "Loaded" or "Would load". */
  acceptedAs: string;
  readRemark: string;
}

export function Tally({ filteredBy = {}, acceptedAs, readRemark, ...bar }: TallyProps): ReactNode {
  const { numRowsRead: read, numRowsProcessedWithWarning: nulled } = bar.totals;
  const { loaded, rejected, filtered } = outcomesOf(bar.totals);
  const reasons = Object.entries(filteredBy)
    .filter(([, count]) => count > 0)
    .map(([reason, count]) => `${grouped(count)} ${FILTER_REASONS[reason as keyof typeof FILTER_REASONS]}`);
  return (
    <section className="panel padded tally" aria-label="Tally">
      <dl>
        <Figure label="Read" count={read} remark={readRemark} />
        <Figure
          label={acceptedAs}
          swatch={bar.isVoid ? "uncommitted" : "loaded"}
          count={loaded}
          remark={percent(loaded, read) + (nulled > 0 ? `, ${grouped(nulled)} with a value set to null` : "")}
        />
        <Figure label="Rejected" swatch="rejected" count={rejected} remark={percent(rejected, read)} />
        <Figure
          label="Filtered"
          swatch="filtered"
          count={filtered}
          remark={reasons.join(", ") || percent(filtered, read)}
        />
      </dl>
      <TallyBar {...bar} />
    </section>
  );
}

function Figure(props: { label: string; swatch?: string; count: number; remark: string }): ReactNode {
  return (
    <div>
      <dt>
        {props.swatch && <span className={`swatch ${props.swatch}`} />}
        {props.label}
      </dt>
      <dd className="figure">{grouped(props.count)}</dd>
      <dd className="muted">{props.remark}</dd>
    </div>
  );
}
