import { ArchiveRestore, Eraser, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation, useParams } from "react-router";
import { counted } from "tallyhouse/contract/counts";
import { JobList } from "../jobs/job-list";
import { LoadLink } from "../load/load-link";
import { SqlBox } from "../query/sql-box";
import { sampleQuery } from "../query/statements";
import { DialogButton } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { tableLink } from "../ui/links";
import { Loaded } from "../ui/loaded";
import { PageHeader } from "../ui/page-header";
import { bytes } from "../ui/quantities";
import { Tabs } from "../ui/tabs";
import { DeleteRows, DropTable, RestoreRows } from "./removal-dialogs";
import { useTable, type Table } from "./requests";
import { TableSchema } from "./schema";

export function TablePage(): ReactNode {
  const { tab } = useParams();
  // Not from the router's parameters, which turn the text "%2F" in a name into a slash.
  const name = decodeURIComponent(useLocation().pathname.split("/")[2]!);
  return <Loaded from={useTable(name)}>{(table) => <TableDetails table={table} tab={tab} />}</Loaded>;
}

function TableDetails({ table, tab }: { table: Table; tab?: string }): ReactNode {
  const { name, totalRows, totalDataSizeBytes, queryableSchema } = table;
  const size = [counted(totalRows, "row"), counted(queryableSchema.length, "column"), bytes(totalDataSizeBytes)];
  return (
    <>
      <PageHeader title={name} back={{ to: "/tables", label: "Tables" }} summary={size.join(" · ")}>
        <TableActions tableName={name} />
      </PageHeader>
      <Tabs
        tabs={[
          { to: tableLink(name), label: "Rows" },
          { to: tableLink(name, "schema"), label: "Schema" },
          { to: tableLink(name, "jobs"), label: "Jobs" },
        ]}
      />
      {tab === "schema" ? (
        <TableSchema table={table} />
      ) : tab === "jobs" ? (
        <JobList filters={{ targetTableName: name }} empty={<Empty title="No job has written to this table" />} />
      ) : (
        <SqlBox initial={sampleQuery(name)} runsAtOnce />
      )}
    </>
  );
}

const REMOVALS = [
  { label: "Delete rows", icon: Eraser, dialog: DeleteRows },
  { label: "Restore", icon: ArchiveRestore, dialog: RestoreRows },
  { label: "Drop", icon: Trash2, dialog: DropTable },
];

function TableActions({ tableName }: { tableName: string }): ReactNode {
  return (
    <>
      {REMOVALS.map(({ label, icon, dialog: Removal }) => (
        <DialogButton
          key={label}
          icon={icon}
          needs={["ManageIngestionJobs"]}
          opens={(close) => <Removal tableName={tableName} onClose={close} />}
        >
          {label}
        </DialogButton>
      ))}
      <LoadLink table={tableName} />
    </>
  );
}
