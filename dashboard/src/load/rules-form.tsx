import type { ReactNode } from "react";
import { RejectLimit } from "../specs/reject-limit";
import type { SpecProps } from "../specs/spec";
import { blames } from "../ui/failure";
import { Field, TextInput } from "../ui/field";
import { Panel } from "../ui/panel";
import { Select } from "../ui/select";

const POLICIES = {
  keep: "Keep it as a reject",
  null: "Load it with a null",
  fail: "Fail the job",
  discard: "Count it and discard it",
};

export function RulesForm({ spec, onChange, error }: SpecProps & { error: Error | null }): ReactNode {
  return (
    <Panel title="Filter and bad records" padded>
      <Field label="Load only the records where">
        <TextInput
          className="mono"
          placeholder={`"country" <> 'test'`}
          value={spec.filterExpression}
          aria-invalid={blames(error, "filterExpression")}
          onChange={(filterExpression) => onChange({ ...spec, filterExpression })}
        />
      </Field>
      <div className="fields">
        <Field label="When a record is bad">
          <Select
            options={POLICIES}
            value={spec.errorHandling?.onRecordError ?? "keep"}
            onChange={(onRecordError) => onChange({ ...spec, errorHandling: { ...spec.errorHandling, onRecordError } })}
          />
        </Field>
        <RejectLimit
          value={spec.maxParseExceptions}
          onChange={(maxParseExceptions) => onChange({ ...spec, maxParseExceptions })}
        />
      </div>
    </Panel>
  );
}
