import { Play, Square } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { useStartJob } from "../jobs/requests";
import { useRefusal, type Permission } from "../session/session";
import { Button } from "../ui/button";
import { Dialog, type Closable } from "../ui/dialog";
import { Checkbox } from "../ui/field";
import { QueryResult } from "./result";
import { writingVerb } from "./statements";
import { useQueryRun } from "./use-query-run";

interface SqlBoxProps {
  initial: string;
  runsAtOnce?: boolean;
  onEdit?: (sql: string) => void;
}

export function SqlBox({ initial, runsAtOnce, onEdit }: SqlBoxProps): ReactNode {
  const [sql, setSql] = useState(initial);
  const [isConfirming, setConfirming] = useState(false);
  const verb = writingVerb(sql);
  const needs: Permission[] = [verb ? "ManageIngestionJobs" : "AccessQueries"];
  const canRun = useRefusal(needs) === undefined && sql.trim() !== "";
  const { result, run, stop } = useQueryRun(runsAtOnce && canRun ? initial : undefined);
  const submit = (): void => (verb ? setConfirming(true) : run(sql));

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (canRun) submit();
  }

  return (
    <div className="stack">
      <div className="panel sql-box">
        <textarea
          aria-label="SQL"
          autoFocus={!runsAtOnce}
          placeholder="SELECT …, or INSERT INTO … to run a job"
          spellCheck={false}
          value={sql}
          onChange={({ target }) => {
            setSql(target.value);
            onEdit?.(target.value);
          }}
          onKeyDown={onKeyDown}
        />
        <footer className="row">
          <Button kind="primary" icon={Play} needs={needs} disabled={!canRun} onClick={submit}>
            {verb ? "Run as a job" : "Run"}
          </Button>
          <kbd className="minor">Ctrl ↵</kbd>
          {result.isFetching && (
            <Button icon={Square} onClick={stop}>
              Stop
            </Button>
          )}
        </footer>
      </div>
      {isConfirming && <ConfirmJob query={sql} onClose={() => setConfirming(false)} />}
      <QueryResult result={result} />
    </div>
  );
}

function ConfirmJob({ query, onClose }: Closable & { query: string }): ReactNode {
  const [createTableIfNotExists, setCreates] = useState(true);
  const write = useStartJob(() => ({ type: "sql", query, createTableIfNotExists }));
  const isReplace = writingVerb(query) === "REPLACE";
  return (
    <Dialog title="Run this as a job?" confirm="Start the job" danger={isReplace} write={write} onClose={onClose}>
      <p>{isReplace ? "Its rows take the place of those that it overwrites." : "It adds rows to its table."}</p>
      <Checkbox checked={createTableIfNotExists} onChange={setCreates}>
        Create the table if there is none
      </Checkbox>
    </Dialog>
  );
}
