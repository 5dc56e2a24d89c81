import { useEffect, useRef, type ReactNode } from "react";
import { useLocation } from "react-router";
import { useSession } from "../session/session";
import { Boundary } from "../ui/boundary";
import { Notice } from "../ui/notice";
import { useShortcuts } from "./shortcuts";
import { Sidebar } from "./sidebar";

export function Shell({ isAway, children }: { isAway: boolean; children: ReactNode }): ReactNode {
  const { workers } = useSession().status;
  const main = useRef<HTMLElement>(null);
  // A page and its tabs share the first two steps of their address.
  const page = useLocation().pathname.split("/", 3).join("/");
  useEffect(() => void scrollTo(0, 0), [page]);
  useShortcuts();

  return (
    <div className="shell">
      <button className="skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <Sidebar isAway={isAway} />
      <main ref={main} tabIndex={-1} key={page}>
        {isAway && (
          <Notice tone="error" title="Tallyhouse is not answering">
            This page shows what it last knew, and catches up by itself.
          </Notice>
        )}
        {!isAway && workers === 0 && (
          <Notice tone="warn" title="No worker is running">
            Jobs wait until you start one with <code>tallyhouse worker</code>.
          </Notice>
        )}
        <Boundary fallback={<Notice tone="error">This page could not be shown. Reload it to try again.</Notice>}>
          {children}
        </Boundary>
      </main>
    </div>
  );
}
