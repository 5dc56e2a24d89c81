import { useMemo, type ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "tallyhouse/client/client";
import { positionOf } from "tallyhouse/client/wording";
import { counted } from "tallyhouse/contract/counts";
import { jobLink } from "../ui/links";
import { markFields } from "./marks";
import { recordText } from "./record-text";

/** A record may be 16 MB. Of a long stretch, only this much is shown at each end. */
const EDGE = 400;

interface RejectProps {
  reject: Schemas["Reject"];
  format?: Schemas["FormatSettings"];
  action?: ReactNode;
  /** Shown in place of the record. */
  children?: ReactNode;
}

export function RejectCard({ reject, format, action, children }: RejectProps): ReactNode {
  const { state, resolvedByJobId, sourceName, rawEncoding, errors } = reject;
  return (
    <article className="reject">
      <header className="row">
        <strong>{positionOf(reject)}</strong>
        <span className="muted clipped grow" title={sourceName}>
          {sourceName}
        </span>
        {rawEncoding === "base64" && <span className="count">not UTF-8</span>}
        {state !== "open" && <span className={`badge ${state === "resolved" ? "ok" : ""}`}>{state}</span>}
        {resolvedByJobId && <Link to={jobLink(resolvedByJobId)}>See the replay</Link>}
        {action}
      </header>
      {children || <MarkedRecord reject={reject} format={format} />}
      {errors.map(({ code, columnName, message }, at) => (
        <p key={at}>
          <code className="rejected-text">{code}</code> {columnName && <code className="count">{columnName}</code>}{" "}
          {message}
        </p>
      ))}
    </article>
  );
}

function MarkedRecord({ reject, format }: RejectProps): ReactNode {
  const pieces = useMemo(() => markFields(recordText(reject, format), reject.errors, format), [reject, format]);
  return (
    <pre className="record">
      {pieces.map(({ text, isMarked }, at) => {
        const Tag = isMarked ? "mark" : "span";
        return <Tag key={at}>{shortened(text)}</Tag>;
      })}
      {pieces.length === 0 && <i className="faint">empty</i>}
    </pre>
  );
}

function shortened(text: string): ReactNode {
  if (text.length <= 3 * EDGE) return text;
  return (
    <>
      {text.slice(0, EDGE)}
      <i className="faint"> … {counted(text.length - 2 * EDGE, "character")} … </i>
      {text.slice(-EDGE)}
    </>
  );
}
