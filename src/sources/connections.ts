import { connectionNames, findConnection, type Connection, type ConnectionOf } from "../catalog/connections.js";
import { badArgument } from "../contract/errors.js";
import { didYouMean } from "../contract/suggestions.js";
import type { SourceContext } from "./source.js";

/** The connection that a spec names at `target`, or a 400 if there is none of one of these types. */
export async function namedConnection<Type extends Connection["type"]>(
  { stores, project }: SourceContext,
  name: string,
  types: readonly Type[],
  target: string,
): Promise<ConnectionOf<Type>> {
  const connection = await findConnection(stores, project, name);
  if (!connection) {
    throw badArgument({
      target,
      message: `There is no connection "${name}".${didYouMean(name, await connectionNames(stores, project))}`,
    });
  }
  if (!types.includes(connection.type as Type)) {
    throw badArgument({
      target,
      message: `The connection "${name}" is of type "${connection.type}", not "${types.join('" or "')}".`,
    });
  }
  return connection as ConnectionOf<Type>;
}
