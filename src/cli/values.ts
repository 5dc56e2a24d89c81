import { stringifyJson } from "../contract/json.js";
import { print } from "./terminal.js";

export function cellText(value: unknown): string {
  return typeof value === "string" ? value : stringifyJson(value ?? null);
}

export function printJson(value: unknown): Promise<void> {
  return print(stringifyJson(value));
}
