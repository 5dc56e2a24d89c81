import { useEffect, type ReactNode } from "react";
import { Link } from "react-router";
import { addressOf, KINDS, sourceOf, type Connection } from "../connections/kinds";
import { useConnections } from "../connections/requests";
import { useRefusal } from "../session/session";
import { Loaded } from "../ui/loaded";
import { Panel } from "../ui/panel";
import { useAddress } from "../ui/use-address";
import type { Choosing } from "./choice";

export function ConnectionChoice({ onChoose }: Choosing): ReactNode {
  const connections = useConnections();
  const refusal = useRefusal(["ManageConnections"]);
  const choose = (connection: Connection): void =>
    onChoose(
      sourceOf(connection)!,
      (!connection.topicNameIsPattern && connection.topicName?.replaceAll(".", "_")) || connection.name,
    );

  // The list of connections links here with one already chosen.
  const [address, change] = useAddress<{ connection?: string }>();
  const linked = connections.data?.find((each) => each.name === address.connection && sourceOf(each));
  useEffect(() => {
    if (!linked) return;
    change({ connection: undefined });
    choose(linked);
  });

  return (
    <Panel title="Read from a connection" aside={!refusal && <Link to="/connections">Manage</Link>}>
      {refusal ? (
        <p className="padded muted">{refusal}</p>
      ) : (
        <Loaded from={connections}>{(all) => <Choices connections={all.filter(sourceOf)} onPick={choose} />}</Loaded>
      )}
    </Panel>
  );
}

function Choices(props: { connections: Connection[]; onPick: (connection: Connection) => void }): ReactNode {
  if (props.connections.length === 0) {
    return <p className="padded muted">Add a connection to read a Kafka topic, pushed events, a bucket or a folder.</p>;
  }
  return (
    <div className="choices">
      {props.connections.map((connection) => (
        <button key={connection.name} onClick={() => props.onPick(connection)}>
          <strong className="clipped">{connection.name}</strong>
          <small className="clamped">{`${KINDS[connection.type].label} · ${addressOf(connection)}`}</small>
        </button>
      ))}
    </div>
  );
}
