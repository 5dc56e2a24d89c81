import { isDeepStrictEqual } from "node:util";
import { FileError } from "../../contract/errors.js";
import type { Format, FormatSettings, Input } from "../../formats/format.js";

/** Planning opens no more inputs than this to show their guesses. Each input makes its own when it is read. */
const MOST_OPENED = 16;

/** The settings, stated or guessed, that hold for every input: stating them changes how none of them is read. */
export async function sharedSettings(opened: { input: Input; format: Format }[]): Promise<FormatSettings | undefined> {
  const [first, ...others] =
    opened.length > MOST_OPENED ? opened.map(({ input }) => input.settings) : await Promise.all(opened.map(guess));
  if (!first) return undefined;
  const isShared = (key: string): boolean =>
    others.every((each) => isDeepStrictEqual(each[key as keyof FormatSettings], first[key as keyof FormatSettings]));
  // A stated decimal separator lets more be guessed about the other one, so the two are shown together or not at all.
  const marks = ["decimalSeparator", "thousandsSeparator"];
  const keeps = (key: string): boolean =>
    key in opened[0]!.input.settings || !marks.includes(key) ? isShared(key) : marks.every(isShared);
  return Object.fromEntries(Object.entries(first).filter(([key]) => keeps(key)));
}

/** A file that cannot be read has no guesses, and reading it reports the fault. */
async function guess({ input, format }: { input: Input; format: Format }): Promise<FormatSettings> {
  try {
    return (await format.guessSettings?.(input)) ?? input.settings;
  } catch (error) {
    if (error instanceof FileError) return input.settings;
    throw error;
  }
}
