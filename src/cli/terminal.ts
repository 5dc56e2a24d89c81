import { once } from "node:events";

/** Characters that a terminal acts on, or that reorder the text around them. */
const ACTIVE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escaped(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line of text that can only be read. The escapes are JSON's, so JSON stays JSON with the same value. */
export function plain(text: string): string {
  return text.replace(ACTIVE, escaped);
}

/** The same for text whose line ends and tabs are meant. */
export function plainLines(text: string): string {
  return text.replace(/[^\n\t]+/g, (part, at: number) =>
    part.endsWith("\r") && text[at + part.length] === "\n" ? `${plain(part.slice(0, -1))}\r` : plain(part),
  );
}

/** Data, to standard output. Every line goes through `plain`, so no caller has to know which text came from a record. */
export async function print(...lines: string[]): Promise<void> {
  await write(lines.map((line) => `${plain(line)}\n`).join(""));
}

async function write(data: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, "drain");
}

/** A remark for whoever is watching, to standard error. */
export function note(...lines: string[]): void {
  showProgress("");
  for (const line of lines) process.stderr.write(`${plain(line)}\n`);
}

/** Redraws one line of progress, where there is a terminal to draw on. */
export function showProgress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY) process.stderr.write(`\r${plain(text).slice(0, (columns || 80) - 1)}\x1b[K`);
}

export function progressBar(share: number): string {
  const filled = Math.round(share * 24);
  return `${"█".repeat(filled)}${"░".repeat(24 - filled)} ${String(Math.floor(share * 100)).padStart(3)}%`;
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Passes a reply on byte for byte, unless it is going to a terminal. */
export async function copyToOutput(body: ReadableStream<Uint8Array> | null): Promise<void> {
  const decoder = new TextDecoder();
  for await (const chunk of body ?? []) {
    await write(process.stdout.isTTY ? plainLines(decoder.decode(chunk, { stream: true })) : chunk);
  }
}
