import { stringifyJson } from "../contract/json.js";
import { print } from "./terminal.js";

export function printJson(value: unknown): Promise<void> {
  return print(stringifyJson(value));
}
