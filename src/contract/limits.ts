const MB = 1024 * 1024;

export const LIMITS = {
  requestBytes: 16 * MB,
  requestValues: 250_000,
  pushedBytes: 16 * MB,
  pushBacklogBytes: 256 * MB,
  uploadBytes: 10 * 1024 * MB,
  recordBytes: 16 * MB,
  /** A compressed file may expand to this many times its size, or to the floor if that is more. */
  expansion: 500,
  expansionFloorBytes: 256 * MB,
  nesting: 128,
  columns: 2000,
  querySeconds: 300,
  /** For all the queries of one API process together. Sorting, grouping and joining spill to disk beyond it. */
  queryMemoryBytes: 1024 * MB,
  openQueries: 64,
} as const;
