import { useState, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { tableNameFor } from "tallyhouse/contract/file-names";
import type { LoadingSpec } from "../specs/spec";
import { PageHeader } from "../ui/page-header";
import { useAddress } from "../ui/use-address";
import { Adjust } from "./adjust";
import { ConnectionChoice } from "./connection-choice";
import { DropZone } from "./drop-zone";
import { Paste } from "./paste";

export function LoadPage(): ReactNode {
  const [{ table }] = useAddress<{ table?: string }>();
  const [spec, setSpec] = useState<LoadingSpec>();

  function choose(source: Schemas["Source"], name: string): void {
    const target = { type: "table", tableName: table ?? tableNameFor(name) } as const;
    const shared = { target, createTableIfNotExists: true };
    setSpec(
      source.type === "connection"
        ? { type: "streaming", ...shared, source }
        : { type: "batch", ...shared, source, skipLoadedFiles: source.type === "inline" ? undefined : true },
    );
  }

  if (spec) return <Adjust initial={spec} onBack={() => setSpec(undefined)} />;
  return (
    <>
      <PageHeader
        title={table ? `Load data into ${table}` : "Load data"}
        summary="Choose a source. You see what would load, and what would not, before anything is written."
      />
      <DropZone onChoose={choose} />
      <div className="columns">
        <Paste onChoose={choose} />
        <ConnectionChoice onChoose={choose} />
      </div>
    </>
  );
}
