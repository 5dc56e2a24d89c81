import type { ReactNode } from "react";
import type { Job } from "./job";

const TONES: Record<Job["executionStatus"], string> = {
  pending: "",
  running: "info live",
  idle: "info",
  suspended: "",
  completed: "ok",
  canceled: "",
  failed: "error",
};

export function StatusBadge({ job: { executionStatus, phase } }: { job: Job }): ReactNode {
  const isHeld = phase === "blocked" || phase === "stopping";
  return (
    <span className={`badge ${isHeld ? "warn" : TONES[executionStatus]}`}>{isHeld ? phase : executionStatus}</span>
  );
}
