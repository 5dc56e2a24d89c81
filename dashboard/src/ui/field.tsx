import type { ComponentProps, ReactNode } from "react";

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

type TextInputProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string | number | undefined;
  /** Gets undefined once the box is empty. */
  onChange: (text: string | undefined) => void;
};

export function TextInput({ value = "", onChange, ...rest }: TextInputProps): ReactNode {
  return (
    <input
      spellCheck={false}
      autoComplete="off"
      {...rest}
      value={value}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}

interface CheckboxProps {
  checked: boolean | undefined;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ checked = false, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      <span>{children}</span>
    </label>
  );
}
