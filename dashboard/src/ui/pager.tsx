import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { grouped } from "tallyhouse/contract/counts";
import { Button } from "./button";

interface PagerProps {
  /** Counts from 0. */
  page: number;
  size: number;
  shown: number;
  hasMore: boolean;
  onChange: (page: number) => void;
}

export function Pager({ page, size, shown, hasMore, onChange }: PagerProps): ReactNode {
  if (page === 0 && !hasMore) return null;
  return (
    <footer className="pager row muted">
      {shown > 0 && `${grouped(page * size + 1)} to ${grouped(page * size + shown)}`}
      <Button icon={ChevronLeft} label="Previous page" disabled={page === 0} onClick={() => onChange(page - 1)} />
      <Button icon={ChevronRight} label="Next page" disabled={!hasMore} onClick={() => onChange(page + 1)} />
    </footer>
  );
}

/** One page of a list that is all here, and the pager for it. */
export function usePages<T>(items: T[], size: number): [T[], ReactNode] {
  const [wanted, setPage] = useState(0);
  const page = wanted * size < items.length ? wanted : 0;
  const shown = items.slice(page * size, (page + 1) * size);
  const hasMore = (page + 1) * size < items.length;
  const pager = <Pager page={page} size={size} shown={shown.length} hasMore={hasMore} onChange={setPage} />;
  return [shown, pager];
}
