import type { Stores } from "../../catalog/stores.js";
import { accepted, sumTallies, type Tally } from "../../contract/tally.js";
import type { RecordBatch } from "../../formats/batch.js";
import type { StagedFile } from "../../rejects/files.js";
import type { Reject } from "../../rejects/reject.js";
import { stageClosures, stageRejects } from "../../rejects/writer.js";
import type { FileStager } from "../../tables/stager.js";
import { CauseCounter } from "./causes.js";
import type { Finding } from "./findings.js";
import { findFaults } from "./judge.js";
import { acceptedRecords, rowsAsJson, stageRows, type WrittenRows } from "./rows.js";
import { outputsFor, type Transform } from "./transform.js";
import { decide, DISCARDED, isFiltered, tallyOf, WARNED, type Judgement, type Stop } from "./verdicts.js";
import type { TimeFilter, Work } from "./work.js";

/** What the pipeline cannot know from the recipe. */
export interface Conditions {
  /** How many bad records it tolerates before it stops. */
  allowance: number;
  /** In epoch milliseconds: the value of a column that is mapped to the time of the load. */
  loadTime: number;
  timeFilters: TimeFilter[];
}

/** What came of a batch. */
export interface Outcome {
  /** One for each of the batch's spans, up to any stop. */
  tallies: { part: number; tally: Tally }[];
  /** How many of the batch's records were dealt with: all, or up to and including the one that stopped the job. */
  end: number;
  stop?: Stop;
}

export interface StoredOutcome extends Outcome, WrittenRows {
  rejects?: StagedFile;
  /** Where the records are rejects being replayed, those that are now resolved. */
  resolved?: StagedFile;
}

export interface PreviewOutcome extends Outcome {
  /** Each a JSON object. */
  rows: string[];
  rejects: Reject[];
}

/** DuckDB's words for an error that a value caused. */
const VALUE_ERROR = /^(Out of Range|Conversion|Invalid Input) Error/;

/** Takes the batches of one source, in order, from records to rows and rejects. Every load and preview goes through it. */
export class Pipeline {
  readonly causes = new CauseCounter();
  #bad = 0;
  #kept = 0;
  #guarded = false;

  constructor(
    readonly stores: Stores,
    readonly transform: Transform,
    readonly conditions: Conditions,
    readonly signal?: AbortSignal,
  ) {}

  /** Stages the batch's files. Its rejects are numbered on from those of the batch before. */
  load(batch: RecordBatch, stager: FileStager): Promise<StoredOutcome> {
    return this.#run(batch, async (work, judgement) => {
      const rows = await stageRows(stager, work, acceptedRecords(work, judgement));
      const rejects = await this.#rejectsOf(work, judgement);
      const errorCount = judgement.bad.reduce(
        (sum, { record, errors }) => sum + (judgement.verdicts[record] === DISCARDED ? 0 : errors.length),
        0,
      );
      // Even where none is kept, going through them counts their causes.
      const staged = errorCount > 0 ? await stageRejects(stager, batch.memory, rejects, errorCount) : void [...rejects];
      const resolved = batch.rejectNumbers?.filter(
        (_, record) => record < judgement.end && isSettled(judgement.verdicts[record]!),
      );
      return {
        ...rows,
        rejects: staged,
        resolved: resolved?.length ? await stageClosures(stager, batch.memory, resolved) : undefined,
      };
    });
  }

  /** Shows what `load` would store. */
  preview(batch: RecordBatch): Promise<PreviewOutcome> {
    return this.#run(batch, async (work, judgement) => {
      const rows = await rowsAsJson(work, acceptedRecords(work, judgement));
      const rejects = [...(await this.#rejectsOf(work, judgement))];
      return {
        rows,
        rejects: rejects.map((reject) => ({ ...reject, origin: { ...reject.origin, raw: reject.origin.raw.slice() } })),
      };
    });
  }

  #run<T>(batch: RecordBatch, finish: (work: Work, judgement: Judgement) => Promise<T>): Promise<T & Outcome> {
    const { transform, conditions, stores } = this;
    const shared = {
      ...conditions,
      batch,
      transform,
      outputs: outputsFor(transform, batch.fields),
      scratchPath: () => stores.storage.scratchPath(),
    };
    return stores.engine.withConnection(async (connection) => {
      await batch.settle?.(stores.engine);
      for (;;) {
        try {
          const work: Work = { ...shared, connection, guarded: this.#guarded };
          const judgement = decide(await findFaults(work), batch.count, conditions.allowance - this.#bad);
          const result = await finish(work, judgement);
          this.#bad += judgement.bad.length;
          return { ...result, tallies: await talliesOf(batch, judgement), end: judgement.end, stop: judgement.stop };
        } catch (error) {
          if (!this.signal?.aborted && (await batch.mend?.())) continue;
          if (this.#guarded || !VALUE_ERROR.test((error as Error).message)) throw error;
          this.#guarded = true;
        }
      }
    }, this.signal);
  }

  /** The bad records that are kept, made one at a time, since a batch may have no others. */
  async #rejectsOf(work: Work, { bad, verdicts }: Judgement): Promise<Iterable<Reject>> {
    const refused = bad.filter(
      ({ record, errors }) => verdicts[record] !== DISCARDED && sawRow(errors[0]!.cause.stage),
    );
    const rows = await rowsAsJson(work, recordsOf(refused));
    const locate = await work.batch.locate(recordsOf(bad));
    const [causes, nextNumber] = [this.causes, (): number => this.#kept++];
    return (function* (): Generator<Reject> {
      let described = 0;
      for (const finding of bad) {
        const { record, errors } = finding;
        const origin = locate(record);
        causes.countErrors(errors, origin);
        if (verdicts[record] === DISCARDED) continue;
        const row = refused[described] === finding ? rows[described++] : undefined;
        yield {
          number: work.batch.rejectNumbers?.[record] ?? nextNumber(),
          warning: verdicts[record] === WARNED,
          origin,
          errors,
          row,
        };
      }
    })();
  }
}

function recordsOf(findings: Finding[]): Int32Array {
  return new Int32Array(findings.length).map((_, index) => findings[index]!.record);
}

function sawRow(stage: string): boolean {
  return stage === "check" || stage === "load";
}

function isSettled(verdict: number): boolean {
  return verdict <= WARNED || isFiltered(verdict);
}

async function talliesOf(batch: RecordBatch, { verdicts, end, stop }: Judgement): Promise<Outcome["tallies"]> {
  const last = stop && (await batch.locate(Int32Array.of(end - 1)))(end - 1);
  return batch.spans
    .filter(({ from }) => !stop || from < end)
    .map(({ part, from, to, byteOffset, bytes }) => {
      const tally = tallyOf(verdicts, from, Math.min(to, end));
      const reached =
        last && to > end && last.byteOffset !== undefined ? last.byteOffset + last.raw.length - byteOffset : bytes;
      return {
        part,
        tally: { ...tally, numRowsPersisted: accepted(tally), numBytesProcessed: Math.min(reached, bytes) },
      };
    });
}

export function totalOf({ tallies }: Pick<Outcome, "tallies">): Tally {
  return sumTallies(tallies.map(({ tally }) => tally));
}
