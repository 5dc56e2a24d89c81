import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "tallyhouse/client/client";
import { counted, grouped } from "tallyhouse/contract/counts";
import { TIME_COLUMN } from "tallyhouse/contract/values";
import { Button } from "../ui/button";
import { TextInput } from "../ui/field";
import { usePages } from "../ui/pager";
import { Select } from "../ui/select";
import { fieldReadBy } from "./spec";

type Mapping = Schemas["Mapping"];

const TYPES: Schemas["DataType"][] = [
  "string",
  "long",
  "double",
  "float",
  "decimal",
  "boolean",
  "timestamp",
  "json",
  "stringArray",
  "longArray",
  "doubleArray",
  "floatArray",
];

interface MappingTableProps {
  mappings: Mapping[];
  fields: Schemas["InputField"][];
  /** Of the preview. Each row shows how many are its own. */
  rejects?: Schemas["Reject"][];
  isBlamed: (mapping: Mapping, at: number) => boolean;
  onMapping: (mapping: Mapping, at: number) => void;
  onField: (field: Schemas["InputField"]) => void;
  /** Without this the columns are fixed, and only their expressions change. */
  onRemove?: (at: number) => void;
}

export function MappingTable(props: MappingTableProps): ReactNode {
  const [shown, pager] = usePages([...props.mappings.keys()], 40);
  return (
    <div className="mappings">
      <div aria-hidden>
        <small>Column</small>
        <small>Expression</small>
        <small>Read its field as</small>
      </div>
      {shown.map((at) => (
        <MappingRow key={at} {...props} at={at} />
      ))}
      {pager}
    </div>
  );
}

function MappingRow({
  at,
  rejects = [],
  onMapping,
  onRemove,
  ...props
}: MappingTableProps & { at: number }): ReactNode {
  const mapping = props.mappings[at]!;
  const { columnName, expression } = mapping;
  const field = fieldReadBy(expression, props.fields);
  const failures = rejects.filter(({ errors }) => errors.some((error) => error.columnName === columnName)).length;
  return (
    <div>
      <TextInput
        aria-label={`Name of column ${at + 1}`}
        title={columnName}
        readOnly={!onRemove}
        value={columnName}
        onChange={(name = "") => onMapping({ ...mapping, columnName: name }, at)}
      />
      <div className="with-count">
        <textarea
          rows={1}
          spellCheck={false}
          aria-label={`Expression for ${columnName}`}
          aria-invalid={props.isBlamed(mapping, at)}
          value={expression}
          onChange={({ target }) => onMapping({ ...mapping, expression: target.value }, at)}
        />
        {failures > 0 && (
          <span className="count rejected-text" title={`${counted(failures, "record")} would be rejected here`}>
            {grouped(failures)}
          </span>
        )}
      </div>
      {field ? (
        <Select
          aria-label={`Type of the field for ${columnName}`}
          title={`The type of the input field ${field.name}`}
          options={TYPES}
          value={field.dataType}
          onChange={(dataType) => props.onField({ name: field.name, dataType })}
        />
      ) : (
        <span />
      )}
      {onRemove && columnName !== TIME_COLUMN && (
        <Button icon={X} label={`Leave out ${columnName}`} onClick={() => onRemove(at)} />
      )}
    </div>
  );
}
