import { Search, Table2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { grouped } from "tallyhouse/contract/counts";
import { LoadLink } from "../load/load-link";
import { Empty } from "../ui/empty";
import { TextInput } from "../ui/field";
import { tableLink } from "../ui/links";
import { Loaded } from "../ui/loaded";
import { PageHeader } from "../ui/page-header";
import { usePages } from "../ui/pager";
import { bytes } from "../ui/quantities";
import { useAddress } from "../ui/use-address";
import { useTables, type Table } from "./requests";

export function TablesPage(): ReactNode {
  const [{ search }, change] = useAddress<{ search?: string }>();
  const matches = ({ name }: Table): boolean => name.toLowerCase().includes(search?.toLowerCase() ?? "");
  return (
    <>
      <PageHeader title="Tables">
        <LoadLink />
      </PageHeader>
      <search className="row filters">
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Search by name"
          value={search}
          onChange={(text) => change({ search: text })}
        />
      </search>
      <section className="panel" aria-label="Tables">
        <Loaded from={useTables({ required: true })}>
          {(tables) =>
            tables.length > 0 ? (
              <TableList tables={tables.filter(matches)} />
            ) : (
              <Empty icon={Table2} title="No tables yet">
                <p>Loading a file makes one.</p>
              </Empty>
            )
          }
        </Loaded>
      </section>
    </>
  );
}

function TableList({ tables }: { tables: Table[] }): ReactNode {
  const [shown, pager] = usePages(tables, 50);
  if (tables.length === 0) return <Empty icon={Search} title="No table matches" />;
  return (
    <>
      <table className="list">
        <thead>
          <tr>
            <th>Name</th>
            <th className="status optional">Kind</th>
            <th className="number minor">Columns</th>
            <th className="number wide">Rows</th>
            <th className="number">Size</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ id, name, description, type, schemaMode, queryableSchema, totalRows, totalDataSizeBytes }) => (
            <tr key={id}>
              <td>
                <Link to={tableLink(name)} className="row-link clipped" title={name}>
                  {name}
                </Link>
                <small className="clipped">{description}</small>
              </td>
              <td className="optional muted">{`${type}, ${schemaMode}`}</td>
              <td className="number minor">{grouped(queryableSchema.length)}</td>
              <td className="number">{grouped(totalRows)}</td>
              <td className="number">{bytes(totalDataSizeBytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
    </>
  );
}
