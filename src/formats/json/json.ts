import { remarkOnWrapper } from "../inference/wrapper.js";
import { findLineEnd, type Syntax } from "../text/layout.js";
import { isDocument, JsonDocument, type DocumentState } from "./document.js";
import { JsonLines } from "./lines.js";

export const JSON_SYNTAX: Syntax = {
  inspect(head, settings) {
    const opening = { layout: settings, start: head.start, line: 1, remarks: remarkOnWrapper(head) };
    if (isDocument(head, head.start, head.length, head.complete)) {
      const state: DocumentState = { inArray: false };
      return { ...opening, splittable: false, tokenizer: (batch) => new JsonDocument(batch.memory, state) };
    }
    const lineEnd = findLineEnd(head).charCodeAt(0);
    return { ...opening, splittable: true, tokenizer: (batch) => new JsonLines(batch.memory, lineEnd) };
  },

  tokenizer: (_, batch) => new JsonLines(batch.memory),
};
