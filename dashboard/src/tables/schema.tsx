import type { ReactNode } from "react";
import { toValueType } from "tallyhouse/contract/values";
import { Facts } from "../ui/facts";
import { Panel } from "../ui/panel";
import type { Table } from "./requests";

const MODES = { flexible: "flexible: jobs can add columns", strict: "strict: jobs cannot add columns" };

export function TableSchema({ table }: { table: Table }): ReactNode {
  return (
    <div className="columns with-aside">
      <Panel title="Columns">
        <table className="list">
          <thead>
            <tr>
              <th>Name</th>
              <th className="status">Type</th>
              <th className="status minor">Notes</th>
            </tr>
          </thead>
          <tbody>
            {table.queryableSchema.map((column) => (
              <tr key={column.name}>
                <td>{column.name}</td>
                <td>
                  <code>{toValueType(column)}</code>
                </td>
                <td className="minor muted">
                  {[column.type, column.queryAggregator, column.nullable === false && "not null"]
                    .filter(Boolean)
                    .join(", ")}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Panel>
      <Panel title="Details" padded>
        <Facts
          of={{
            Description: table.description,
            Type: table.type,
            Schema: MODES[table.schemaMode],
            "Rolled up by": table.timeResolution,
            "Partitioned by": table.partitioningGranularity,
            "Clustered by": table.clusteringColumns?.join(", "),
            "Delta table": <code className="select-all">{table.location}</code>,
          }}
        />
      </Panel>
    </div>
  );
}
