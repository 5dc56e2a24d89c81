import { DEFINITION_PROPERTY, MARK_DOMAIN, STATE_DOMAIN, toDataFile, type Action, type Identity } from "./actions.js";
import type { DataFile, Ending, SideFile } from "./change.js";
import { newDefinition, type TableDefinition } from "./definition.js";
import { NO_INTAKE, withIntake, type Intake } from "./intake.js";
import type { Entry } from "./log.js";

/** All that the log adds up to, as plain JSON. */
export interface TableState {
  /** Of the log; the definition has a number of its own. */
  version: number;
  /** Of the latest commit, in epoch milliseconds. It never falls. */
  timestamp: number;
  identity: Identity;
  definition: TableDefinition;
  files: readonly DataFile[];
  sides: readonly SideFile[];
  endings: readonly Ending[];
  /** Some endings have left for the archive. */
  hasArchive?: boolean;
  intake: Intake;
  /** By job, how many of its rows replaces and deletes have taken out. Jobs that have lost none are absent. */
  removedRows: Readonly<Record<string, number>>;
  marks: Readonly<Record<string, unknown>>;
  cutoff: number;
  dropped: boolean;
}

/** A table at one version. It never changes, so it can be held for as long as a query runs. */
export interface Snapshot extends Readonly<TableState> {
  /** How the job's latest ended attempt ended, unless that is archived. */
  ended(jobId: string): Ending | undefined;
  /** In the order in which they were added. */
  sideFiles(jobId: string, kind?: string): SideFile[];
  /** The id of the job that loaded a file with this digest, unless all of its rows have since been removed. */
  loadedBy(digest: string): string | undefined;
}

export const BEFORE_CREATION: TableState = {
  version: -1,
  timestamp: 0,
  identity: { id: "", createdTime: 0 },
  definition: newDefinition(""),
  files: [],
  sides: [],
  endings: [],
  intake: NO_INTAKE,
  removedRows: {},
  marks: {},
  cutoff: 0,
  dropped: false,
};

export function toSnapshot(state: TableState): Snapshot {
  const { sides, endings } = state;
  return {
    ...state,
    // Marks are named after topics and connections, and "constructor" is a name like any other.
    marks: Object.assign(Object.create(null) as object, state.marks),
    ended: (jobId) => endings.findLast((ending) => ending.jobId === jobId),
    sideFiles: (jobId, kind) => sides.filter((file) => file.jobId === jobId && file.kind === (kind ?? file.kind)),
    loadedBy: (digest) =>
      endings.findLast((ending) => ending.loadedDigests?.includes(digest) && hasRows(state, ending))?.jobId,
  };
}

/** False once all that the job loaded has been removed. */
export function hasRows({ removedRows }: TableState, { jobId, rows }: Ending): boolean {
  return (removedRows[jobId] ?? -1) < rows;
}

export function applyEntry(state: TableState, entry: Entry): TableState {
  const { version, actions, ledger } = entry;
  const removed = actions.flatMap(({ remove }) => (remove ? [remove.path] : []));
  const added = actions.flatMap(({ add }) => (add ? [toDataFile(add)] : []));
  return {
    ...actions.reduce(applyMetadata, state),
    version,
    timestamp: Math.max(state.timestamp, entry.timestamp),
    files: exchange(state.files, removed, added),
    sides: exchange(state.sides, ledger.removeSide ?? [], ledger.addSide ?? []),
    intake: withIntake(state.intake, entry),
    endings: withEnding(withoutArchived(state.endings, entry), entry),
    hasArchive: state.hasArchive || ledger.archive !== undefined,
    removedRows: withRemovals(state.removedRows, entry),
  };
}

function exchange<T extends { path: string }>(files: readonly T[], removed: string[], added: T[]): readonly T[] {
  const gone = new Set(removed);
  const kept = gone.size === 0 ? files : files.filter(({ path }) => !gone.has(path));
  return added.length === 0 ? kept : kept.concat(added);
}

function withoutArchived(endings: readonly Ending[], { ledger: { archive } }: Entry): readonly Ending[] {
  const archived = new Set(archive);
  return archived.size === 0 ? endings : endings.filter(({ jobId }) => !archived.has(jobId));
}

function withEnding(endings: readonly Ending[], { ledger: { receipt }, version }: Entry): readonly Ending[] {
  if (!receipt) return endings;
  const { jobId, attempt, state, finishedAt, tally } = receipt;
  const loadedDigests = state === "completed" ? receipt.loadedDigests : undefined;
  const others = endings.filter((ending) => ending.jobId !== jobId);
  return others.concat({ jobId, attempt, state, finishedAt, loadedDigests, version, rows: tally.numRowsPersisted });
}

function withRemovals(before: TableState["removedRows"], { ledger }: Entry): TableState["removedRows"] {
  if (!ledger.removedRows) return before;
  const after = { ...before };
  for (const [jobId, rows] of Object.entries(ledger.removedRows)) {
    after[jobId] = (after[jobId] ?? 0) + rows;
    if (rows < 0 && after[jobId] <= 0) delete after[jobId];
  }
  return after;
}

function applyMetadata(state: TableState, { metaData, domainMetadata }: Action): TableState {
  const definition = metaData?.configuration[DEFINITION_PROPERTY];
  if (metaData && definition) {
    const { id, createdTime } = metaData;
    return { ...state, identity: { id, createdTime }, definition: JSON.parse(definition) as TableDefinition };
  }
  if (domainMetadata?.domain === STATE_DOMAIN) {
    const { cutoff, dropped } = JSON.parse(domainMetadata.configuration) as TableState;
    return { ...state, cutoff, dropped };
  }
  if (domainMetadata?.domain.startsWith(MARK_DOMAIN)) {
    const name = domainMetadata.domain.slice(MARK_DOMAIN.length);
    const { [name]: _, ...others } = state.marks;
    const marks = domainMetadata.removed ? others : { ...others, [name]: JSON.parse(domainMetadata.configuration) };
    return { ...state, marks };
  }
  return state;
}

/** The path of every data file and side file that the table needs. */
export function livePaths({ files, sides }: TableState): Set<string> {
  return new Set([...files, ...sides].map(({ path }) => path));
}
