import { Cable, ListChecks, SquareTerminal, Table2, Upload, type LucideIcon } from "lucide-react";
import type { Permission } from "../session/session";

export interface Section {
  path: string;
  label: string;
  icon: LucideIcon;
  /** Pressed after `g`, it opens the section. */
  shortcut: string;
  needs: Permission[];
}

export const SECTIONS: Section[] = [
  { path: "/jobs", label: "Jobs", icon: ListChecks, shortcut: "j", needs: ["ViewJobs"] },
  { path: "/load", label: "Load data", icon: Upload, shortcut: "l", needs: ["ManageIngestionJobs"] },
  { path: "/tables", label: "Tables", icon: Table2, shortcut: "t", needs: ["ViewTables"] },
  { path: "/query", label: "SQL", icon: SquareTerminal, shortcut: "s", needs: ["AccessQueries"] },
  { path: "/connections", label: "Connections", icon: Cable, shortcut: "c", needs: ["ManageConnections"] },
];
