import { useState, type ReactNode } from "react";
import { toValueType } from "tallyhouse/contract/values";
import { useSession } from "../session/session";
import { useTables, type Table } from "../tables/requests";
import { PageHeader } from "../ui/page-header";
import { Panel } from "../ui/panel";
import { SqlBox } from "./sql-box";
import { sampleQuery } from "./statements";

export function QueryPage(): ReactNode {
  const { data: tables, isLoading } = useTables();
  // The draft outlasts a look at another page.
  const draftKey = `tallyhouse.sql.${useSession().client.projectId}`;
  const initial = sessionStorage.getItem(draftKey) ?? (tables?.[0] ? sampleQuery(tables[0].name) : "");
  return (
    <>
      <PageHeader title="SQL" summary="Druid SQL. A SELECT answers here, and an INSERT or REPLACE runs as a job." />
      <div className={tables?.length ? "columns with-outline" : undefined}>
        {!isLoading && <SqlBox initial={initial} onEdit={(sql) => sessionStorage.setItem(draftKey, sql)} />}
        {!!tables?.length && (
          <Panel title="Tables">
            <div className="outline">
              {tables.map((table) => (
                <TableOutline key={table.id} table={table} />
              ))}
            </div>
          </Panel>
        )}
      </div>
    </>
  );
}

function TableOutline({ table }: { table: Table }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary title={table.name}>{table.name}</summary>
      {isOpen &&
        table.queryableSchema.map((column) => (
          <div key={column.name} className="row tight">
            <code className="grow select-all">{column.name}</code>
            <small>{toValueType(column)}</small>
          </div>
        ))}
    </details>
  );
}
