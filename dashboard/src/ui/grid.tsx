import type { ReactNode } from "react";
import { cellText } from "tallyhouse/client/wording";
import { isLongNumber } from "tallyhouse/contract/json";
import { usePages } from "./pager";

/** A value may be megabytes long. */
const SHOWN_CHARACTERS = 2000;

/** A table may have 2,000 columns. */
const SHOWN_CELLS = 5000;

interface GridProps {
  columns: { name: string; type?: string }[];
  rows: unknown[][];
  pageSize?: number;
}

const isNumber = (value: unknown): boolean => typeof value === "number" || isLongNumber(value);

/** Rows of values, each shown as text. */
export function Grid({ columns, rows, pageSize = 50 }: GridProps): ReactNode {
  const [shown, pager] = usePages(rows, Math.min(pageSize, Math.ceil(SHOWN_CELLS / columns.length)));
  const alignments = columns.map((_, at) => (rows.some((row) => isNumber(row[at])) ? "number" : undefined));
  return (
    <>
      <div className="grid" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name, type }, at) => (
                <th key={at} className={alignments[at]} title={name}>
                  {name}
                  {type && <small>{type}</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <tr key={index}>
                {row.map((value, at) => (
                  <Cell key={at} value={value} className={alignments[at]} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length === 0 && <p className="padded muted">No rows.</p>}
      {pager}
    </>
  );
}

function Cell({ value, className }: { value: unknown; className?: string }): ReactNode {
  const text = cellText(value).slice(0, SHOWN_CHARACTERS);
  return (
    <td className={className} title={text.length > 40 ? text : undefined}>
      {value == null ? <i className="faint">null</i> : text}
    </td>
  );
}
