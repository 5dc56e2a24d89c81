import { apiDocument, referredName, type Schema } from "../../contract/document.js";
import { mergeObjects } from "../../contract/expansion.js";
import { html, joined, prose, type Html } from "./html.js";

export interface Member {
  name: string;
  schema: Schema;
  note?: string;
  description?: string;
}

/** Describes schemas, and remembers which it has linked to. */
export class SchemaWriter {
  readonly #linked = new Set<string>();

  /** A short description, such as "array of Mapping". */
  type(schema: Schema): Html {
    if (schema.$ref) {
      const name = referredName(schema.$ref);
      const target = resolve(schema);
      if (!target.properties && !target.oneOf && !target.enum) return this.type(target);
      this.#linked.add(name);
      return html`<a href="#${name}">${name}</a>`;
    }
    const values = schema.enum ?? (schema.const && [schema.const]);
    if (values)
      return joined(
        values.map((value) => html`<code>${value}</code>`),
        " | ",
      );
    if (schema.oneOf)
      return joined(
        schema.oneOf.map((branch) => this.type(branch)),
        " | ",
      );
    if (schema.type === "array") return html`array of ${this.type(schema.items!)}`;
    return html`${[schema.type ?? (schema.allOf ? "object" : "any")].flat().join(" | ")}`;
  }

  table(members: Member[]): Html {
    const rows = members.map(({ name, schema, note, description = schema.description }) => {
      const fallback = schema.default !== undefined && html` Default: <code>${String(schema.default)}</code>.`;
      return html`<tr>
        <th><code>${name}</code> <small>${note}</small></th>
        <td>${this.type(schema)}</td>
        <td>${prose(description)}${fallback}</td>
      </tr>`;
    });
    return html`${
      rows.length > 0 &&
      html`<table>
        ${rows}
      </table>`
    }`;
  }

  /** A section for each schema that has been linked to, and for those that they link to. */
  sections(): Html {
    const sections = new Map<string, Html>();
    // A set's loop also visits what is added during it.
    for (const name of this.#linked) {
      const schema = resolve({ $ref: name });
      const body = schema.properties ? this.table(membersOf(schema)) : html`<p>One of ${this.type(schema)}</p>`;
      sections.set(
        name,
        html`<section id="${name}">
          <h3>${name}</h3>
          <p>${prose(schema.description)}</p>
          ${body}
        </section>`,
      );
    }
    return html`${[...sections.keys()].sort().map((name) => sections.get(name))}`;
  }
}

function resolve(schema: Schema): Schema {
  if (schema.$ref) return resolve(apiDocument().components.schemas[referredName(schema.$ref)]!);
  return schema.allOf ? { description: schema.description, ...mergeObjects(schema.allOf.map(resolve)) } : schema;
}

/** An object's properties, with those of any nameless object inside it. */
function membersOf({ properties = {}, required = [] }: Schema, prefix = ""): Member[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const note = schema.readOnly ? "read-only" : required.includes(name) ? "required" : undefined;
    const member = {
      name: prefix + name,
      schema,
      note,
      description: schema.description ?? resolve(schema).description,
    };
    const inner = schema.items ?? schema;
    return [member, ...(inner.$ref ? [] : membersOf(resolve(inner), `${member.name}${schema.items ? "[]" : ""}.`))];
  });
}
