import { apiDocument, referredName, type Schema } from "./document.js";

export type Direction = "request" | "reply";

/**
 * A schema of openapi.yaml in the form that gives plain errors: references and `allOf` are written out, an object
 * allows only the properties that it lists, and a `oneOf` tries only the branch that the value chose. Only a schema
 * that contains itself is left as a `$ref`, to its bare name, and is reported to `onCycle`.
 */
export function expand(schema: Schema, direction: Direction, onCycle: (name: string) => void): Schema {
  function write(node: Schema, within: string[]): Schema {
    if (node.$ref) {
      const name = referredName(node.$ref);
      if (!within.includes(name)) return write(apiDocument().components.schemas[name]!, [...within, name]);
      onCycle(name);
      return { $ref: name };
    }
    const child = (inner: Schema): Schema => write(inner, within);
    const { allOf, oneOf, items, properties, ...rest } = node;
    if (allOf) return { ...rest, ...mergeObjects(allOf.map(child)) };
    if (oneOf) {
      const branches = oneOf.map(child).filter((branch) => direction === "reply" || !branch["x-reply-only"]);
      return choice(rest, branches);
    }
    if (items) return { ...rest, items: child(items) };
    if (!properties) return rest;
    const members = Object.entries(properties).map(([name, member]) => [name, child(member)]);
    return { additionalProperties: false, ...rest, properties: Object.fromEntries(members) };
  }
  return write(schema, []);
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
