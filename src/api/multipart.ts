import type { IncomingMessage } from "node:http";
import { finished, type Readable } from "node:stream";
import busboy, { type Busboy } from "busboy";
import { badArgument, RequestError } from "../contract/errors.js";

const HOW = 'Send multipart/form-data with one file in a part named "file", as `curl -F file=@orders.csv` does.';
const MOST_FIELDS = 20;

/**
 * Streams a form's one file to `onFile`, and resolves with its other fields. It settles only once `onFile` has, so the
 * caller knows whether there is anything to clean up.
 */
export async function readForm(
  request: IncomingMessage,
  onFile: (name: string, content: Readable) => Promise<void>,
): Promise<Record<string, string>> {
  const parser = openParser(request);
  const fields = new Map<string, string>();
  let storing: Promise<void> | undefined;

  try {
    await new Promise<void>((resolve, reject) => {
      const refuse = (what: string): void => reject(badArgument({ message: `${what} ${HOW}`, target: "file" }));
      parser.on("file", (part, content, { filename }) => {
        // The parser reports the same error, and the content may have no reader yet.
        content.on("error", () => {});
        if (part !== "file" || storing) return refuse("The form has a file in another part.");
        // Browsers and curl write a quote in a file's name this way.
        storing = onFile((filename ?? "").replaceAll("%22", '"'), content).catch((error: unknown) => {
          if (!parser.errored) reject(error);
        });
      });
      parser.on("field", (name, value) => fields.set(name, value));
      parser.on("fieldsLimit", () => refuse("The form has too many fields."));
      parser.on("error", () => refuse("The form is malformed or cut short."));
      parser.on("finish", () => (storing ? storing.then(resolve) : refuse("The form has no file.")));
      finished(request, (error) => error && reject(error));
      request.pipe(parser);
    });
    return Object.fromEntries(fields);
  } catch (error) {
    request.unpipe(parser);
    parser.destroy(new Error("The upload was given up."));
    await storing;
    throw error;
  }
}

function openParser({ headers }: IncomingMessage): Busboy {
  if (!/^multipart\/form-data\s*;/i.test(headers["content-type"] ?? "")) {
    throw new RequestError("UnsupportedMediaType", HOW);
  }
  try {
    return busboy({ headers, defParamCharset: "utf8", limits: { fields: MOST_FIELDS, fieldSize: 1024 } });
  } catch {
    throw badArgument({ message: `The Content-Type header names no boundary. ${HOW}` });
  }
}
