import { apiDocument, referredName, type Schema } from "./document.js";

export type Direction = "request" | "reply";

/**
 * A schema of openapi.yaml in the form that gives plain errors: references and `allOf` are written out, an object
 * allows only the properties that it lists, and a `oneOf` tries only the branch that the value chose. A property or item
 * that is a named object is left as a `$ref`, to its bare name, so that it is compiled once. It is reported to `onRef`.
 */
export function expand(schema: Schema, direction: Direction, onRef: (name: string) => void): Schema {
  const resolve = (reference: string): Schema => apiDocument().components.schemas[referredName(reference)]!;
  function child(node: Schema): Schema {
    const { properties, allOf, oneOf } = node.$ref ? resolve(node.$ref) : ({} as Schema);
    if (!properties && !allOf && !oneOf) return write(node);
    onRef(referredName(node.$ref!));
    return { $ref: referredName(node.$ref!) };
  }
  function write(node: Schema): Schema {
    if (node.$ref) return write(resolve(node.$ref));
    const { allOf, oneOf, items, properties, ...rest } = node;
    if (allOf) return { ...rest, ...mergeObjects(allOf.map(write)) };
    if (oneOf) {
      const branches = oneOf.map(write).filter((branch) => direction === "reply" || !branch["x-reply-only"]);
      return choice(rest, branches);
    }
    if (items) return { ...rest, items: child(items) };
    if (!properties) return rest;
    const members = Object.entries(properties).map(([name, member]) => [name, child(member)]);
    return { additionalProperties: false, ...rest, properties: Object.fromEntries(members) };
  }
  return write(schema);
}

export function mergeObjects(parts: Schema[]): Schema {
  return {
    type: "object",
    additionalProperties: false,
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: [...new Set(parts.flatMap((part) => part.required ?? []))],
    "x-unsupported": parts.flatMap((part) => part["x-unsupported"] ?? []),
  };
}

function choice({ discriminator, ...rest }: Schema, oneOf: Schema[]): Schema {
  const marker = rest["x-first-if-present"];
  // oxlint-disable-next-line no-thenable -- JSON Schema's keyword
  if (marker) return { ...rest, if: { type: "object", required: [marker] }, then: oneOf[0], else: oneOf[1] };
  if (!discriminator) return { ...rest, oneOf };
  return { ...rest, type: "object", discriminator: { propertyName: discriminator.propertyName }, oneOf };
}
