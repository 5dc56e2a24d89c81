import type { ReactNode } from "react";
import { Field, TextInput } from "../ui/field";

export function RejectLimit(props: { value: number | undefined; onChange: (limit?: number) => void }): ReactNode {
  return (
    <Field label="Most bad records to allow">
      <TextInput
        type="number"
        min={0}
        placeholder="no limit"
        value={props.value}
        onChange={(text) => props.onChange(text === undefined ? undefined : Number(text))}
      />
    </Field>
  );
}
