function shellWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A POST as a command to paste. It takes the key from the environment, so the page never shows it. */
export function curlCommand(url: string, body: string, contentType = "application/json"): string {
  return [
    `curl -sS -u "$TALLYHOUSE_API_KEY:" ${shellWord(url)}`,
    `-H 'Content-Type: ${contentType}'`,
    `--data-raw ${shellWord(body)}`,
  ].join(" \\\n  ");
}
