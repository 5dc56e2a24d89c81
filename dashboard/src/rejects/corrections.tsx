import { Pencil, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { positionOf } from "tallyhouse/client/wording";
import { counted } from "tallyhouse/contract/counts";
import { Button } from "../ui/button";
import { Panel } from "../ui/panel";
import { formatOf, recordText } from "./record-text";
import { RejectCard } from "./reject-card";
import { RejectPages } from "./reject-pages";
import type { ReplayProps } from "./replay-form";

/** The records that the replay would read. Each can be given a new text. */
export function Corrections({ job, request, onChange }: ReplayProps): ReactNode {
  const { corrections = {}, select: { code, columnName } = {} } = request;
  const format = formatOf(job.resolvedSpec);
  const edited = Object.keys(corrections).length;

  function correct(id: string, text: string | undefined): void {
    const { [id]: _, ...others } = corrections;
    onChange({ ...request, corrections: text === undefined ? others : { ...others, [id]: text } });
  }

  return (
    <Panel title="Records" aside={edited > 0 && `${counted(edited, "record")} edited`}>
      <RejectPages job={job} filters={{ code, columnName, state: "open" }} size={10}>
        {(reject) => {
          const text = corrections[reject.id];
          const isEdited = text !== undefined;
          const toggle = (
            <Button
              kind="quiet"
              icon={isEdited ? Undo2 : Pencil}
              onClick={() => correct(reject.id, isEdited ? undefined : recordText(reject, format))}
            >
              {isEdited ? "Revert" : "Edit"}
            </Button>
          );
          return (
            <RejectCard key={reject.id} reject={reject} format={format} action={toggle}>
              {isEdited && (
                <textarea
                  aria-label={`Record at ${positionOf(reject)}`}
                  autoFocus
                  spellCheck={false}
                  value={text}
                  onChange={({ target }) => correct(reject.id, target.value)}
                />
              )}
            </RejectCard>
          );
        }}
      </RejectPages>
    </Panel>
  );
}
