import type { ReactNode } from "react";
import { NavLink } from "react-router";
import { grouped } from "tallyhouse/contract/counts";

/** The parts of a page, each with an address of its own. */
export function Tabs({ tabs }: { tabs: { to: string; label: string; count?: number }[] }): ReactNode {
  return (
    <nav className="tabs" aria-label="Parts of this page">
      {tabs.map(({ to, label, count }) => (
        <NavLink key={to} to={to} end>
          {label}
          {!!count && <span className="count">{grouped(count)}</span>}
        </NavLink>
      ))}
    </nav>
  );
}

interface SwitchProps<T> {
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

/** Several views of one thing. */
export function ViewSwitch<T extends string>({ options, value, onChange }: SwitchProps<T>): ReactNode {
  return (
    <div className="switch" role="group" aria-label="View">
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}
