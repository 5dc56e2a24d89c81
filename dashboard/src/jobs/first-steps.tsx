import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { LoadLink } from "../load/load-link";
import { useSession } from "../session/session";
import { ButtonLink } from "../ui/button";
import { CodeBlock } from "../ui/code";
import { Empty } from "../ui/empty";

export function FirstSteps(): ReactNode {
  const { projectId } = useSession().client;
  return (
    <Empty icon={Inbox} title="No jobs yet">
      <p>
        A job loads a file or a stream into a table. Each record ends up loaded, filtered or rejected, and a reject can
        be fixed and replayed.
      </p>
      <div className="row">
        <LoadLink>Load a file</LoadLink>
        <ButtonLink to="/connections" needs={["ManageConnections"]}>
          Connect a stream
        </ButtonLink>
      </div>
      <p>Or, from a terminal:</p>
      <CodeBlock
        text={`${projectId === "default" ? "" : `TALLYHOUSE_PROJECT=${projectId} `}tallyhouse load orders.csv`}
      />
    </Empty>
  );
}
