import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { counted } from "tallyhouse/contract/counts";
import { Grid } from "../ui/grid";
import { Panel } from "../ui/panel";

const COLUMNS = [{ name: "Topic" }, { name: "Partition" }, { name: "Next offset" }, { name: "Lag" }];

export function Partitions({ partitions }: { partitions: Schemas["PartitionPosition"][] }): ReactNode {
  if (partitions.length === 0) return null;
  const behind = partitions.reduce((sum, { lag }) => sum + Number(lag), 0);
  return (
    <Panel title="Lag" aside={behind === 0 ? "Caught up" : `${counted(behind, "record")} behind`}>
      <Grid columns={COLUMNS} rows={partitions.map((at) => [at.topic ?? "", at.partition, at.offset, at.lag])} />
    </Panel>
  );
}
