import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "react-router";
import { useRefusal, type Permission } from "../session/session";

interface Look {
  kind?: "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** Without these the button is disabled, and says why. */
  needs?: Permission[];
}

export interface ButtonProps extends Look, ComponentProps<"button"> {
  busy?: boolean;
  /** Names a button that shows only its icon. */
  label?: string;
}

export function Button({
  label,
  kind = label ? "quiet" : undefined,
  icon: Icon,
  needs,
  busy,
  ...rest
}: ButtonProps): ReactNode {
  const refusal = useRefusal(needs);
  return (
    <button
      type="button"
      {...rest}
      className={`button ${kind ?? ""} ${label ? "square" : ""}`}
      disabled={rest.disabled || busy || refusal !== undefined}
      aria-label={label}
      title={refusal ?? rest.title ?? label}
    >
      {busy ? <LoaderCircle className="spinning" /> : Icon && <Icon />}
      {rest.children}
    </button>
  );
}

export function ButtonLink({ to, ...look }: Look & { to: string; children: ReactNode }): ReactNode {
  const { kind = "", icon: Icon, needs, children } = look;
  if (useRefusal(needs)) return <Button {...look} />;
  return (
    <Link to={to} className={`button ${kind}`}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
