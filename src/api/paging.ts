export interface Paging {
  paginationLimit: number;
  paginationOffset: number;
}

export interface Page<T> {
  values: T[];
  moreResultsAvailable: boolean;
}

/** One page of a whole list. */
export function pageOf<T>(all: T[], { paginationLimit, paginationOffset }: Paging): Page<T> {
  const end = paginationOffset + paginationLimit;
  return { values: all.slice(paginationOffset, end), moreResultsAvailable: all.length > end };
}
