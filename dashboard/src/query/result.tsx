import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { counted } from "tallyhouse/contract/counts";
import { Failure } from "../ui/failure";
import { Grid } from "../ui/grid";
import { Loading } from "../ui/loaded";
import { Panel } from "../ui/panel";
import { duration } from "../ui/quantities";
import type { Answer } from "./run-query";

export function QueryResult({ result: { data, error, isFetching } }: { result: UseQueryResult<Answer> }): ReactNode {
  if (error) return <Failure error={error} />;
  if (!data) return isFetching && <Loading />;
  const { names, rows, isCut, elapsedMs } = data;
  return (
    <div aria-busy={isFetching}>
      <Panel
        title="Result"
        aside={`${isCut ? "the first " : ""}${counted(rows.length, "row")} in ${duration(elapsedMs)}`}
      >
        <Grid key={elapsedMs} columns={names.map((name) => ({ name }))} rows={rows} />
      </Panel>
    </div>
  );
}
