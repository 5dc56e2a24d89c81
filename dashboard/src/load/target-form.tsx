import { useId, type ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { counted } from "tallyhouse/contract/counts";
import { withSource, type SpecProps } from "../specs/spec";
import { useTables } from "../tables/requests";
import { Checkbox, Field, TextInput } from "../ui/field";
import { Panel } from "../ui/panel";
import { Select } from "../ui/select";

const MODES = { append: "Add to its rows", replace: "Replace its rows" };
const STARTS = { earliest: "The earliest record", latest: "New records only" };

export function TargetForm({ spec, onChange }: SpecProps): ReactNode {
  const tables = useTables().data;
  const listId = useId();
  const { tableName } = spec.target;
  const table = tables?.find(({ name }) => name === tableName);
  const remark = tables && (table ? `It has ${counted(table.totalRows, "row")}` : "It will be created");
  return (
    <Panel title="Table" aside={remark} padded>
      <div className="fields">
        <Field label="Table name">
          <TextInput
            list={listId}
            value={tableName}
            onChange={(name = "") => onChange({ ...spec, target: { ...spec.target, tableName: name } })}
          />
        </Field>
        <datalist id={listId}>
          {tables?.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        {spec.type === "streaming" ? (
          <Field label="Start from">
            <Select
              options={STARTS}
              value={spec.readFromPoint ?? "earliest"}
              onChange={(readFromPoint) => onChange({ ...spec, readFromPoint })}
            />
          </Field>
        ) : (
          <Mode spec={spec} onChange={onChange} />
        )}
      </div>
      {(spec.source.type === "s3" || spec.source.type === "directory") && (
        <Field label="Files to read" hint="A glob, such as 2025/**/*.csv.">
          <TextInput value={spec.source.pattern} onChange={(pattern) => onChange(withSource(spec, { pattern }))} />
        </Field>
      )}
      {spec.type === "batch" && spec.ingestionMode !== "replace" && spec.source.type !== "inline" && (
        <Checkbox checked={spec.skipLoadedFiles} onChange={(skipLoadedFiles) => onChange({ ...spec, skipLoadedFiles })}>
          Skip files that this table already holds
        </Checkbox>
      )}
    </Panel>
  );
}

function Mode({ spec, onChange }: SpecProps & { spec: Schemas["BatchJobSpec"] }): ReactNode {
  function change(ingestionMode?: "append" | "replace"): void {
    const isReplace = ingestionMode === "replace";
    // A replace that skipped a file would remove that file's rows.
    const skipLoadedFiles = !isReplace && spec.source.type !== "inline";
    onChange({ ...spec, ingestionMode, replaceAll: isReplace || undefined, skipLoadedFiles });
  }
  return (
    <Field label="Mode">
      <Select options={MODES} value={spec.ingestionMode ?? "append"} onChange={change} />
    </Field>
  );
}
