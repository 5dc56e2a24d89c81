import type { Schemas } from "../../contract/schemas.js";
import type { WantedField } from "../../formats/field-set.js";
import type { Clustering } from "../../tables/clustering.js";
import type { Column } from "../../tables/definition.js";

/** The mapping that gives a row the time at which its job started, where its record has no time of its own. */
export const LOAD_TIME = "CURRENT_TIMESTAMP";

/** What a spec says about turning records into rows, whatever its type and source. */
export type LoadSpec = Schemas["TransformSettings"] &
  Schemas["LoadSettings"] &
  Pick<Schemas["BatchSettings"], "clusteringColumns"> & { source: Schemas["SourceBase"] };

/** How records become rows, with nothing left to infer. Plain JSON: every split of an attempt follows the same one. */
export interface Recipe {
  jobId: string;
  /** The input schema. */
  fields: WantedField[];
  mappings: Schemas["Mapping"][];
  filterExpression?: string;
  checks: Schemas["Check"][];
  errorHandling: Schemas["ErrorHandling"];
  /** Fields that are not in the input schema load as strings, under their own names. */
  discovers: boolean;
  /** Fields that are left out on purpose. */
  exclusions: string[];
  /** The table's columns when the recipe was made. A mapping to any other makes one, of its expression's type. */
  columns: Column[];
  /** Set where the table is an aggregate one, whose rows are rolled up. */
  timeResolution?: string;
  /** Set where the rows of each file are to be sorted. */
  clustering?: Clustering;
  /** The field that was taken for `__time`, if that was inferred. */
  timeField?: string;
  /** By field, the date patterns that the table should remember. */
  patterns?: Record<string, string>;
  /** What inference could not settle, for the log. */
  remarks?: Omit<Schemas["LogEntry"], "timestamp">[];
}
