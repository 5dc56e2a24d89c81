import { accepted } from "../../contract/tally.js";
import { MESSAGE_TIME } from "../../formats/messages/message.js";
import { CauseCounter, causeKey, type CauseCount } from "../pipeline/causes.js";
import { fieldNotes, fieldsFound } from "../report/field-notes.js";
import { causeNotes, type Note } from "../report/notes.js";
import { rollupNotes } from "../report/rollup-notes.js";
import type { Loading, Staged } from "./stage.js";

const REPEAT_CAUSES_MS = 60_000;
/** That a field is missing, or how well records roll up, says little until there are this many. */
const ENOUGH_TO_TELL = 1000;
const ABSENCES = ["FieldMissing", "ColumnAlwaysNull"];
const MOST_REMEMBERED = 1000;

/** Writes a run's log. A stream has no end at which to sum up, so news is told at once and repeats are saved up. */
export class Narrator {
  #told = new Set<string>();
  #repeats = new CauseCounter();
  #repeatedAt = Date.now();
  #filled = new Set<string>();
  #rows = 0;

  /** The lines for one commit. */
  tell({ transform, fields }: Loading, { causes, filled, tally }: Staged): Note[] {
    for (const name of filled) this.#filled.add(name);
    this.#rows += tally.numRowsPersisted;
    const facts = {
      ...fieldsFound(fields),
      seen: [...fields.seen, MESSAGE_TIME],
      filled: this.#rows > 0 ? [...this.#filled] : undefined,
    };
    const aboutFields = fieldNotes(transform, facts).filter(({ code, message }) =>
      ABSENCES.includes(code) ? this.#rows >= ENOUGH_TO_TELL && this.#isNews(code) : this.#isNews(message),
    );
    const aboutRollup =
      transform.recipe.timeResolution !== undefined && accepted(tally) >= ENOUGH_TO_TELL && this.#isNews("rollup")
        ? rollupNotes(transform.recipe, accepted(tally), tally.numRowsPersisted)
        : [];
    const news: CauseCount[] = [];
    for (const cause of causes) {
      if (this.#isNews(cause.code === "UnknownSchema" ? cause.message : causeKey(cause))) news.push(cause);
      else this.#repeats.add(cause);
    }
    return [...causeNotes(news), ...aboutFields, ...aboutRollup];
  }

  /** The lines that were saved up, if they are due or this is their last chance. */
  repeats(last: boolean): Note[] {
    if (!last && Date.now() - this.#repeatedAt < REPEAT_CAUSES_MS) return [];
    const { counts } = this.#repeats;
    [this.#repeats, this.#repeatedAt] = [new CauseCounter(), Date.now()];
    return causeNotes(counts);
  }

  #isNews(key: string): boolean {
    return this.#told.size < MOST_REMEMBERED && this.#told.size < this.#told.add(key).size;
  }
}
