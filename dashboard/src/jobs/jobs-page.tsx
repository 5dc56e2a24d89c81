import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { LoadLink } from "../load/load-link";
import { ButtonLink } from "../ui/button";
import { Empty } from "../ui/empty";
import { TextInput } from "../ui/field";
import { PageHeader } from "../ui/page-header";
import { Select } from "../ui/select";
import { useAddress } from "../ui/use-address";
import { useSettled } from "../ui/use-settled";
import { FirstSteps } from "./first-steps";
import { JOB_TYPES } from "./job";
import { JobList, type JobFilters } from "./job-list";

const STATUSES = ["pending", "running", "idle", "suspended", "completed", "canceled", "failed"] as const;
const HEALTHS = { ok: "healthy", warn: "with a warning", error: "with an error" };

export function JobsPage(): ReactNode {
  const [address, change] = useAddress<JobFilters & { page?: string }>();
  const { type, executionStatus, healthStatus, targetTableName, connectionName } = address;
  const searchString = useSettled(address.searchString ?? "") || undefined;
  const filters = { type, executionStatus, healthStatus, targetTableName, connectionName, searchString };
  const isFiltered = Object.values(filters).some(Boolean);
  const filter = (changes: JobFilters): void => change({ ...changes, page: undefined });

  return (
    <>
      <PageHeader title="Jobs">
        <LoadLink />
      </PageHeader>
      <search className="row filters">
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Search by table, source or id"
          value={address.searchString}
          onChange={(text) => filter({ searchString: text })}
        />
        <Select
          aria-label="Status"
          blank="Any status"
          options={STATUSES}
          value={executionStatus}
          onChange={(value) => filter({ executionStatus: value })}
        />
        <Select
          aria-label="Health"
          blank="Any health"
          options={HEALTHS}
          value={healthStatus}
          onChange={(value) => filter({ healthStatus: value })}
        />
        <Select
          aria-label="Type"
          blank="Any type"
          options={JOB_TYPES}
          value={type}
          onChange={(value) => filter({ type: value })}
        />
        {targetTableName && <span className="count">table {targetTableName}</span>}
        {connectionName && <span className="count">connection {connectionName}</span>}
        {isFiltered && (
          <ButtonLink kind="quiet" to="/jobs">
            Clear
          </ButtonLink>
        )}
      </search>
      <JobList filters={filters} empty={isFiltered ? <Empty icon={Search} title="No job matches" /> : <FirstSteps />} />
    </>
  );
}
