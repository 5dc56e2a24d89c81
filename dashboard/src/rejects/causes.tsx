import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { causeMessage } from "tallyhouse/client/wording";
import { grouped } from "tallyhouse/contract/counts";
import { Panel } from "../ui/panel";
import type { Selection } from "./selection";

interface CausesProps {
  causes: Schemas["RejectCause"][];
  selection: Selection;
  onSelect: (selection: Selection) => void;
}

export function Causes({ causes, selection, onSelect }: CausesProps): ReactNode {
  return (
    <Panel title="Causes">
      <div className="choices">
        <button aria-pressed={!selection.code} onClick={() => onSelect({ code: undefined, columnName: undefined })}>
          <strong>All causes</strong>
        </button>
        {causes.map((cause) => {
          const { stage, code, columnName, count, openCount } = cause;
          return (
            <button
              key={`${stage} ${code} ${columnName}`}
              aria-pressed={selection.code === code && selection.columnName === columnName}
              onClick={() => onSelect({ code, columnName })}
            >
              <span className="row tight">
                <strong>{code}</strong>
                <code className="clipped grow muted">{columnName}</code>
                <span className={openCount > 0 ? "rejected-text" : "faint"}>
                  {openCount === count ? grouped(count) : `${grouped(openCount)} of ${grouped(count)} open`}
                </span>
              </span>
              <small className="clamped">{causeMessage(cause)}</small>
            </button>
          );
        })}
      </div>
    </Panel>
  );
}
