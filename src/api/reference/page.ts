import { apiDocument, listOperations, type Operation, type Payload } from "../../contract/document.js";
import { html, joined, prose, type Html } from "./html.js";
import { SchemaWriter } from "./schemas.js";

/** The whole of openapi.yaml as one page that needs no script. */
export function referencePage(): string {
  const { info, tags } = apiDocument();
  const operations = listOperations();
  const schemas = new SchemaWriter();
  const areas = tags.map((tag) => ({ ...tag, members: operations.filter(({ tags }) => tags.includes(tag.name)) }));

  const contents = areas.map(({ name, members }) => [
    html`<h2>${name}</h2>`,
    members.map(({ operationId, summary }) => html`<a href="#${operationId}">${summary}</a>`),
  ]);
  const sections = areas.map(({ name, description, members }) => [
    html`<h2>${name}</h2>
      <p>${prose(description)}</p>`,
    members.map((operation) => describeOperation(operation, schemas)),
  ]);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${info.title} API</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/docs/style.css" />
      </head>
      <body>
        <nav aria-label="Operations">
          ${contents}
          <h2><a href="#schemas">Schemas</a></h2>
        </nav>
        <main>
          <h1>${info.title} API <small>${info.version}</small></h1>
          ${info.description.split(/\n+/).map((paragraph) => html`<p>${prose(paragraph)}</p>`)}
          <p>
            Send a key as <code>Authorization: Bearer KEY</code>. A refusal is an
            ${schemas.type({ $ref: "ErrorReply" })}. Clients can be generated from
            <a href="/openapi.yaml">openapi.yaml</a>.
          </p>
          ${sections}
          <h2 id="schemas">Schemas</h2>
          ${schemas.sections()}
        </main>
      </body>
    </html>`.markup;
}

function describeOperation(operation: Operation, schemas: SchemaWriter): Html {
  const { operationId, method, path, summary, description, parameters, requestBody, responses } = operation;
  const options = parameters.filter((parameter) => parameter.in !== "path").map((one) => ({ ...one, note: one.in }));
  const replies = Object.entries(responses).filter(([status]) => status !== "default");
  return html`<section id="${operationId}">
    <h3>${summary}</h3>
    <p class="route"><b>${method.toUpperCase()}</b> ${path}</p>
    <p>${describeAccess(operation["x-permissions"])} ${prose(description)}</p>
    ${schemas.table(options)} ${requestBody && describePayload("Request", requestBody, schemas)}
    ${replies.map(([status, reply]) => describePayload(status, reply, schemas))}
  </section>`;
}

function describeAccess(permissions: string[] | undefined): Html {
  if (!permissions) return html`Needs no key.`;
  if (permissions.length === 0) return html`Any key will do.`;
  return html`Needs
  ${joined(
    permissions.map((name) => html`<code>${name}</code>`),
    " and ",
  )}.`;
}

function describePayload(title: string, { description, content = {} }: Payload, schemas: SchemaWriter): Html {
  const forms = Object.entries(content).map(([mediaType, { schema, example }]) => {
    const text = typeof example === "string" ? example : JSON.stringify(example, null, 2);
    return html`<p><code>${mediaType}</code> ${schemas.type(schema)}</p>
      ${text && html`<pre>${text}</pre>`}`;
  });
  return html`<details ${title === "Request" && "open"}>
    <summary><b>${title}</b> ${prose(description)}</summary>
    ${forms}
  </details>`;
}
