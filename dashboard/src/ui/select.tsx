import type { ComponentProps, ReactNode } from "react";

type SelectProps<T extends string> = Omit<ComponentProps<"select">, "value" | "onChange"> & {
  /** The values, or each value's label. */
  options: readonly T[] | Partial<Record<T, string>>;
  value: T | undefined;
  onChange: (value: T | undefined) => void;
  /** The label for choosing none of them. */
  blank?: string;
};

export function Select<T extends string>({ options, value, onChange, blank, ...rest }: SelectProps<T>): ReactNode {
  const entries: [string, string][] = Array.isArray(options)
    ? options.map((option) => [option, option])
    : Object.entries(options);
  // A value that came from an address or from JSON must not pass for the first option.
  if (value !== undefined && !entries.some(([option]) => option === value)) entries.push([value, value]);
  return (
    <select {...rest} value={value ?? ""} onChange={({ target }) => onChange((target.value || undefined) as T)}>
      {blank !== undefined && <option value="">{blank}</option>}
      {entries.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </select>
  );
}
