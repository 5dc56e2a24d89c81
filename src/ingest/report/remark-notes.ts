import { counted } from "../../contract/counts.js";
import { listed, type Note } from "./notes.js";

const MOST_REMARKS = 50;

/** An input, and what its reader had to say about its guesses. */
export interface Remarked {
  name: string;
  remarks?: string[];
}

/** One line for each remark, however many files it is about. */
export function remarkNotes(inputs: Remarked[]): Note[] {
  const files = new Map<string, string[]>();
  for (const { name, remarks = [] } of inputs) {
    for (const remark of remarks) {
      if (!files.has(remark)) files.set(remark, []);
      files.get(remark)!.push(name);
    }
  }
  const messages = [...files].map(([remark, names]) => `In ${listed(names)}: ${remark}`);
  const others = [...new Set([...files.values()].slice(MOST_REMARKS).flat())];
  const rest = `Guesses like these were made in ${counted(others.length, "more file")}. Preview one to see them: ${listed(others)}.`;
  return [...messages.slice(0, MOST_REMARKS), ...(others.length > 0 ? [rest] : [])].map((message) => ({
    healthStatus: "warn",
    code: "LayoutGuessed",
    message,
  }));
}
