/** Markup, as opposed to text that must still be escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | false | undefined | Content[];

/** A template that escapes whatever is put into it, unless that is `Html` already. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, at) => part + write(contents[at])).join(""));
}

/** The little Markdown that openapi.yaml's descriptions use: `code` in backticks. */
export function prose(text = ""): Html {
  return html`${text.split("`").map((piece, at) => (at % 2 === 1 ? html`<code>${piece}</code>` : piece))}`;
}

export function joined(pieces: Content[], separator: string): Html {
  return html`${pieces.map((piece, at) => [at > 0 && separator, piece])}`;
}

function write(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(write).join("");
  return (content || "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
