import { useState, type ReactNode } from "react";
import { useStartJob } from "../jobs/requests";
import { Dialog, type Closable } from "../ui/dialog";
import { Checkbox, Field, TextInput } from "../ui/field";
import { Select } from "../ui/select";
import { IntervalFields } from "./interval-fields";

type Props = Closable & { tableName: string };

const ALL_TIME = "0001-01-01/9999-12-31T23:59:59.999";
const SCOPES = { interval: "Those in an interval of __time", all: "All of them" };

export function DeleteRows({ tableName, onClose }: Props): ReactNode {
  const [interval, intervalFields] = useScope("");
  const [softDelete, isConfirmed, safetyFields] = useSafety(tableName, interval === undefined);
  const write = useStartJob(() => ({
    type: "delete_data",
    target: { type: "table", tableName, intervals: interval === undefined ? undefined : [interval] },
    deleteAll: interval === undefined || undefined,
    softDelete,
  }));
  return (
    <Dialog
      title={`Delete rows of ${tableName}?`}
      confirm="Delete"
      danger
      ready={isConfirmed}
      write={write}
      onClose={onClose}
    >
      {intervalFields}
      {safetyFields}
    </Dialog>
  );
}

export function DropTable({ tableName, onClose }: Props): ReactNode {
  const [softDelete, isConfirmed, safetyFields] = useSafety(tableName, true);
  const write = useStartJob(() => ({ type: "drop_table", target: { type: "table", tableName }, softDelete }));
  return (
    <Dialog
      title={`Drop ${tableName}?`}
      confirm="Drop the table"
      danger
      ready={isConfirmed}
      write={write}
      onClose={onClose}
    >
      <p>The table goes, with all its rows. Queries that read it will fail.</p>
      {safetyFields}
    </Dialog>
  );
}

export function RestoreRows({ tableName, interval: removed, onClose }: Props & { interval?: string }): ReactNode {
  const [interval = ALL_TIME, intervalFields] = useScope(removed);
  const write = useStartJob(() => ({ type: "restore_data", target: { type: "table", tableName }, interval }));
  return (
    <Dialog title={`Restore rows of ${tableName}?`} confirm="Restore" write={write} onClose={onClose}>
      <p>
        This takes back the latest delete or drop of these rows, within 30 days, unless that was for good. Restoring
        again goes one step further back.
      </p>
      {intervalFields}
    </Dialog>
  );
}

/** An interval, or undefined for all rows, and the fields that choose it. */
function useScope(initial: string | undefined): [string | undefined, ReactNode] {
  const [interval, setInterval] = useState(initial);
  const fields = (
    <>
      <Field label="Which rows">
        <Select
          options={SCOPES}
          value={interval === undefined ? "all" : "interval"}
          onChange={(scope) => setInterval(scope === "all" ? undefined : (initial ?? ""))}
        />
      </Field>
      {interval !== undefined && <IntervalFields value={interval} onChange={setInterval} />}
    </>
  );
  return [interval, fields];
}

/** Removing everything, or anything for good, takes typing the table's name. */
function useSafety(tableName: string, isEverything: boolean): [isSoft: boolean, isConfirmed: boolean, ReactNode] {
  const [isForGood, setForGood] = useState(false);
  const [typed, setTyped] = useState<string>();
  const isGrave = isEverything || isForGood;
  const fields = (
    <>
      <Checkbox checked={isForGood} onChange={setForGood}>
        Remove for good. Otherwise the rows can be restored for 30 days.
      </Checkbox>
      {isGrave && (
        <Field label="Type the table's name to confirm">
          <TextInput value={typed} onChange={setTyped} />
        </Field>
      )}
    </>
  );
  return [!isForGood, !isGrave || typed === tableName, fields];
}
