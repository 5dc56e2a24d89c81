import { Cable, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { DialogButton } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Loaded } from "../ui/loaded";
import { PageHeader } from "../ui/page-header";
import { ConnectionDialog } from "./connection-dialog";
import { ConnectionRow } from "./connection-row";
import { useConnections } from "./requests";

export function ConnectionsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Connections">
        <DialogButton
          kind="primary"
          icon={Plus}
          needs={["ManageConnections"]}
          opens={(close) => <ConnectionDialog onClose={close} />}
        >
          New connection
        </DialogButton>
      </PageHeader>
      <section className="panel" aria-label="Connections">
        <Loaded from={useConnections({ required: true })}>
          {(connections) =>
            connections.length > 0 ? (
              connections.map((connection) => <ConnectionRow key={connection.name} connection={connection} />)
            ) : (
              <Empty icon={Cable} title="No connections yet">
                <p>
                  A connection leads to a Kafka topic, a bucket or a folder, or gives you an address to push events to.
                  Jobs read from it, or send their rejects there.
                </p>
              </Empty>
            )
          }
        </Loaded>
      </section>
    </>
  );
}
