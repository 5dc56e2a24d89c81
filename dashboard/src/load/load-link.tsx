import { Upload } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "../ui/button";
import { queryOf } from "../ui/use-address";

export function LoadLink({ table, children = "Load data" }: { table?: string; children?: string }): ReactNode {
  return (
    <ButtonLink to={`/load?${queryOf({ table })}`} kind="primary" icon={Upload} needs={["ManageIngestionJobs"]}>
      {children}
    </ButtonLink>
  );
}
