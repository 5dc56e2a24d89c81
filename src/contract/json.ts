import { printParseErrorCode, visit } from "jsonc-parser";
import { isInteger, isSafeNumber, LosslessNumber } from "lossless-json";
import { badArgument, RequestError } from "./errors.js";

export type JsonPath = (string | number)[];

export interface JsonLimits {
  nesting: number;
  values: number;
  /** Refuse half of a surrogate pair, which would change without a word on its way to UTF-8. */
  wholeCharacters?: boolean;
}

const SYNTAX_HINTS: Record<string, string> = {
  PropertyNameExpected: "expected a property name in double quotes. Is there a comma too many?",
  ValueExpected: "expected a value. Is there a comma too many?",
  ColonExpected: "expected a colon.",
  CommaExpected: "expected a comma.",
  CloseBraceExpected: 'expected "}".',
  CloseBracketExpected: 'expected "]".',
  EndOfFileExpected: "there is more after the value.",
  InvalidCommentToken: "JSON has no comments.",
  UnexpectedEndOfString: "a string is not closed on its line.",
  InvalidCharacter: "a control character in a string must be escaped.",
  InvalidEscapeCharacter: "a backslash starts no known escape.",
  InvalidSymbol: "unexpected text. Names and strings go in double quotes.",
};

/** `["mappings", 2, "expression"]` as `mappings[2].expression`, or undefined for the root. */
export function dottedPath(path: JsonPath): string | undefined {
  const steps = path.map((step, at) => (typeof step === "number" ? `[${step}]` : at === 0 ? step : `.${step}`));
  return steps.join("") || undefined;
}

/**
 * Reads JSON without rounding: an integer beyond 53 bits is a bigint, and any other number that a double would change
 * is a `LosslessNumber`. Broken JSON is a 400 that gives the line, the column and the path of what encloses the fault.
 */
export function parseJson(text: string, limits: JsonLimits = { nesting: Infinity, values: Infinity }): unknown {
  const root: unknown[] = [];
  const open: object[] = [root];
  const path: JsonPath = [];
  let key = "";
  let values = 0;

  const add = (value: unknown): string | number => {
    if (++values > limits.values) {
      throw new RequestError("PayloadTooLarge", `The JSON holds more than the limit of ${limits.values} values.`);
    }
    const parent = open.at(-1)!;
    if (limits.wholeCharacters && typeof value === "string" && /\p{Surrogate}/u.test(value)) {
      const target = dottedPath([...path, Array.isArray(parent) ? parent.length : key].slice(1));
      throw badArgument({ message: "It holds half of a surrogate pair, which is not a character.", target });
    }
    if (Array.isArray(parent)) return parent.push(value) - 1;
    // Assigning would not make a property named __proto__.
    Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
    return key;
  };
  const begin = (container: object): void => {
    if (open.length > limits.nesting) {
      throw badArgument({ message: `The JSON is nested deeper than the limit of ${limits.nesting} levels.` });
    }
    path.push(add(container));
    open.push(container);
  };
  const end = (): void => {
    path.pop();
    open.pop();
  };

  visit(
    text,
    {
      onObjectBegin: () => begin({}),
      onArrayBegin: () => begin([]),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (name) => void (key = name),
      onLiteralValue: (value: unknown, offset, length) =>
        void add(typeof value === "number" ? exactNumber(text.slice(offset, offset + length)) : value),
      onError(code, _offset, _length, line, column) {
        const hint = SYNTAX_HINTS[printParseErrorCode(code)] ?? "a number or a string is malformed.";
        const message = `Not valid JSON at line ${line + 1}, column ${column + 1}: ${hint}`;
        throw badArgument({ message, target: dottedPath(path.slice(1)) });
      },
    },
    { disallowComments: true },
  );
  return root[0];
}

/** `parseJson` for text that is known to be valid: the built-in parser reads it unless a number may be too long. */
export function parseTrustedJson(text: string): unknown {
  return /[\d.]{16}/.test(text) ? parseJson(text) : JSON.parse(text);
}

function exactNumber(digits: string): number | bigint | LosslessNumber {
  const rounded = Number(digits);
  if (isInteger(digits)) return Number.isSafeInteger(rounded) ? rounded : BigInt(digits);
  return isSafeNumber(digits) ? rounded : new LosslessNumber(digits);
}

/** Whether this is one of the numbers that `parseJson` keeps from being rounded. */
export function isLongNumber(value: unknown): value is bigint | LosslessNumber {
  return typeof value === "bigint" || value instanceof LosslessNumber;
}

/**
 * `JSON.stringify` that writes long numbers exactly. lossless-json's own takes any object with a property named
 * `isLosslessNumber` for a number, and a record may have one.
 */
export function stringifyJson(value: unknown): string {
  if (isLongNumber(value)) return value.toString();
  if (!holdsLongNumber(value)) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  const present = Object.entries(value as object).filter(([, member]) => member !== undefined);
  return `{${present.map(([name, member]) => `${JSON.stringify(name)}:${stringifyJson(member)}`).join(",")}}`;
}

/** `JSON.stringify` for Lua and DuckDB. Their parsers refuse half of a surrogate pair, which text that was cut may hold. */
export function stringifyWellFormed(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === "string" ? item.replace(/\p{Surrogate}/gu, "\uFFFD") : item,
  );
}

function holdsLongNumber(value: unknown): boolean {
  return isLongNumber(value) || (typeof value === "object" && !!value && Object.values(value).some(holdsLongNumber));
}
