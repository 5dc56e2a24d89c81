import { RefreshCw } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { counted } from "tallyhouse/contract/counts";
import { toValueType } from "tallyhouse/contract/values";
import { Tally } from "../jobs/tally";
import { formatOf } from "../rejects/record-text";
import { RejectCard } from "../rejects/reject-card";
import { Button } from "../ui/button";
import { Failure } from "../ui/failure";
import { Grid } from "../ui/grid";
import { Loading } from "../ui/loaded";
import { Notice } from "../ui/notice";
import { usePages } from "../ui/pager";
import { Panel } from "../ui/panel";
import type { PreviewState } from "./use-preview";

const REJECTS_SHOWN = 3;

/** These say what the form and the rejects already show. */
const EVIDENT = ["SpecInferred", "CannotParseExternalData", "CannotProcessRow"];

export function PreviewView({ preview, showsRecords }: { preview: PreviewState; showsRecords?: boolean }): ReactNode {
  const { data, error, isStale, refresh } = preview;
  return (
    <section className="stack preview" aria-label="Preview">
      <div className="row">
        <h2>Preview</h2>
        <span className="muted grow">Nothing is written yet.</span>
        <Button kind="quiet" icon={RefreshCw} busy={isStale} onClick={refresh}>
          Refresh
        </Button>
      </div>
      <Failure error={error} />
      <div className="stack" aria-busy={isStale || error !== null}>
        {data ? <SettledOutcome preview={data} showsRecords={showsRecords} /> : !error && <Loading />}
      </div>
    </section>
  );
}

/** A wide preview is too slow to draw again at each key that is typed in the form. */
const SettledOutcome = memo(Outcome);

function Outcome({ preview, showsRecords }: { preview: Schemas["Preview"]; showsRecords?: boolean }): ReactNode {
  const { totals, filteredBy, records = [], columns = [], rows, logs = [] } = preview;
  return (
    <>
      <Tally totals={totals} filteredBy={filteredBy} acceptedAs="Would load" readRemark="as a sample" />
      {totals.numRowsRead === 0 && <Notice tone="info">There are no records to preview yet.</Notice>}
      {logs
        .filter(({ code }) => !EVIDENT.includes(code))
        .map(({ healthStatus, message }, at) => (
          <Notice key={at} tone={healthStatus === "ok" ? "info" : healthStatus}>
            {message}
          </Notice>
        ))}
      {showsRecords && records.length > 0 && (
        <Panel title="Raw records" aside={`the first ${counted(records.length, "record")}`}>
          <ol className="records" tabIndex={0}>
            {records.map((record, at) => (
              <li key={at}>{record}</li>
            ))}
          </ol>
        </Panel>
      )}
      {rows.length > 0 && (
        <Panel title="Rows">
          <Grid
            columns={columns.map((column) => ({ name: column.name, type: toValueType(column) }))}
            rows={rows.map((row) => columns.map(({ name }) => row[name]))}
            pageSize={5}
          />
        </Panel>
      )}
      {preview.rejects.length > 0 && <WouldBeRejects preview={preview} />}
    </>
  );
}

function WouldBeRejects({ preview: { rejects, resolvedSpec } }: { preview: Schemas["Preview"] }): ReactNode {
  const [shown, pager] = usePages(rejects, REJECTS_SHOWN);
  return (
    <Panel title="Would be rejected" aside={counted(rejects.length, "record")}>
      {shown.map((reject, at) => (
        <RejectCard key={at} reject={reject} format={formatOf(resolvedSpec)} />
      ))}
      {pager}
    </Panel>
  );
}
