import { useState, type ReactNode } from "react";
import { useWrite } from "../session/requests";
import { curlCommand } from "../specs/curl";
import { CodeBlock } from "../ui/code";
import { Dialog, type Closable } from "../ui/dialog";
import { Field } from "../ui/field";
import type { Connection } from "./kinds";

const CONTENT_TYPE = "application/x-ndjson";

export function PushEvents({ to, onClose }: Closable & { to: Connection }): ReactNode {
  const [body, setBody] = useState(() => `{"time": "${new Date().toISOString()}", "page": "/pricing"}`);
  const write = useWrite(({ api, path }) =>
    api.POST("/v1/projects/{projectId}/events/{connectionName}", {
      params: { path: { ...path, connectionName: to.name } },
      headers: { "Content-Type": CONTENT_TYPE },
      body,
    }),
  );
  return (
    <Dialog
      title={`Push events to ${to.name}`}
      confirm="Push"
      ready={body.trim() !== ""}
      write={write}
      onClose={onClose}
    >
      <Field label="Records, one a line" hint="They wait until a stream reads this connection.">
        <textarea className="medium" spellCheck={false} value={body} onChange={({ target }) => setBody(target.value)} />
      </Field>
      <div className="panel">
        <CodeBlock text={curlCommand(new URL(to.endpointUrl!, location.origin).href, body, CONTENT_TYPE)} />
      </div>
    </Dialog>
  );
}
