import { Pencil, Send, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite } from "../session/requests";
import { Button, ButtonLink } from "../ui/button";
import { Dialog, DialogButton, type Closable } from "../ui/dialog";
import { Failure } from "../ui/failure";
import { queryOf } from "../ui/use-address";
import { ConnectionDialog } from "./connection-dialog";
import { addressOf, KINDS, sourceOf, type Connection } from "./kinds";
import { PushEvents } from "./push-events";

export function ConnectionRow({ connection }: { connection: Connection }): ReactNode {
  const { name: connectionName, type, description } = connection;
  const source = sourceOf(connection);
  const test = useWrite(({ api, path }) =>
    api.POST("/v1/projects/{projectId}/connections/{connectionName}/test", {
      params: { path: { ...path, connectionName } },
    }),
  );

  return (
    <article className="connection" aria-label={connectionName}>
      <div className="row">
        <div className="grow">
          <div className="row tight">
            <strong className="clipped" title={connectionName}>
              {connectionName}
            </strong>
            <span className="count">{KINDS[type].label}</span>
            {test.isSuccess && <span className="badge ok">works</span>}
          </div>
          <small>{[description, addressOf(connection)].filter(Boolean).join(" · ")}</small>
        </div>
        {type === "push_streaming" ? (
          <DialogButton
            icon={Send}
            needs={["PushEvents"]}
            opens={(close) => <PushEvents to={connection} onClose={close} />}
          >
            Push events
          </DialogButton>
        ) : (
          <Button busy={test.isPending} onClick={() => test.mutate()}>
            Test
          </Button>
        )}
        {source && (
          <>
            <ButtonLink to={`/load?${queryOf({ connection: connectionName })}`} needs={["ManageIngestionJobs"]}>
              {source.type === "connection" ? "Start a stream" : "Load files"}
            </ButtonLink>
            <ButtonLink kind="quiet" to={`/jobs?${queryOf({ connectionName })}`} needs={["ViewJobs"]}>
              Jobs
            </ButtonLink>
          </>
        )}
        <DialogButton
          label="Edit"
          icon={Pencil}
          opens={(close) => (
            <ConnectionDialog
              existing={connection}
              onClose={() => {
                test.reset();
                close();
              }}
            />
          )}
        />
        <DialogButton
          label="Delete"
          icon={Trash2}
          opens={(close) => <DeleteConnection connection={connection} onClose={close} />}
        />
      </div>
      <Failure error={test.error} />
    </article>
  );
}

function DeleteConnection({ connection: { name, type }, onClose }: Closable & { connection: Connection }): ReactNode {
  const write = useWrite(({ api, path }) =>
    api.DELETE("/v1/projects/{projectId}/connections/{connectionName}", {
      params: { path: { ...path, connectionName: name } },
    }),
  );
  return (
    <Dialog title={`Delete ${name}?`} confirm="Delete" danger write={write} onClose={onClose}>
      <p>
        {type === "push_streaming" ? "Events that no job has loaded go with it." : "Its stored secrets go with it."}{" "}
        Rows that were loaded through it stay.
      </p>
    </Dialog>
  );
}
