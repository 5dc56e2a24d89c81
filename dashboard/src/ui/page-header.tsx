import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface PageHeaderProps {
  title: string;
  back?: { to: string; label: string };
  badge?: ReactNode;
  summary?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, back, badge, summary, children }: PageHeaderProps): ReactNode {
  return (
    <header className="page-header">
      <title>{`${title} · Tallyhouse`}</title>
      <div>
        {back && (
          <Link to={back.to} className="back">
            <ChevronLeft />
            {back.label}
          </Link>
        )}
        <div className="row tight">
          <h1 className="clipped" title={title}>
            {title}
          </h1>
          {badge}
        </div>
        {summary && <p className="muted clamped">{summary}</p>}
      </div>
      <div className="row">{children}</div>
    </header>
  );
}
