import type { ReactNode } from "react";

interface PanelProps {
  title: string;
  /** A remark, or controls, at the other end of the title's line. */
  aside?: ReactNode;
  padded?: boolean;
  children: ReactNode;
}

export function Panel({ title, aside, padded, children }: PanelProps): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div className="row muted">{aside}</div>
      </header>
      {padded ? <div className="padded stack">{children}</div> : children}
    </section>
  );
}
