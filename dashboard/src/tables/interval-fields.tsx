import type { ReactNode } from "react";
import { Field, TextInput } from "../ui/field";

/** An ISO 8601 interval, as `start/end`. The service judges whether its two ends are times. */
export function IntervalFields({
  value,
  onChange,
}: {
  value: string;
  onChange: (interval: string) => void;
}): ReactNode {
  const [start = "", end = ""] = value.split("/");
  return (
    <div className="fields">
      <Field label="From" hint="A date or time, in UTC.">
        <TextInput
          required
          placeholder="2025-03-01"
          value={start}
          onChange={(text = "") => onChange(`${text}/${end}`)}
        />
      </Field>
      <Field label="Until" hint="This moment is not included.">
        <TextInput
          required
          placeholder="2025-04-01T12:00:00"
          value={end}
          onChange={(text = "") => onChange(`${start}/${text}`)}
        />
      </Field>
    </div>
  );
}
