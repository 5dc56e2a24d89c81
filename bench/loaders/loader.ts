import type { Dataset } from "../dataset.js";
import type { Workload } from "../workloads/workload.js";

export interface Load {
  seconds: number;
  /** Of the process that did the work, where the system tells it. */
  peakBytes?: number;
  /** The Parquet files, or patterns, that hold the rows. The time field is named `__time`. */
  parquet: string[];
  /** How many bad records can be looked up afterwards. */
  kept: number;
}

export interface Loader {
  name: string;
  /** Loads the dataset once, into a new table or folder. */
  load(): Promise<Load>;
  close?(): Promise<unknown>;
}

/** What a peer is asked to do. It crosses to the peer's process as JSON. */
export interface PeerTask {
  workload: Workload;
  dataset: Omit<Dataset, "files">;
  folder: string;
}

/** A peer whose engine has started. Only `load` is timed, as Tallyhouse's own start is not. */
export interface Peer {
  /** Writes `*.parquet` files under `folder/rows`. */
  load(): Promise<unknown>;
  countKept(): Promise<number>;
}
