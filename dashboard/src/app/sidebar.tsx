import { BookOpen, LogOut, Moon, Sun, SunMoon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link, NavLink } from "react-router";
import { counted } from "tallyhouse/contract/counts";
import { signOut } from "../session/key-store";
import { projectHome } from "../session/project";
import { useRefusal, useSession } from "../session/session";
import { Button } from "../ui/button";
import { Field } from "../ui/field";
import { Select } from "../ui/select";
import { SECTIONS, type Section } from "./sections";
import { applyTheme, savedTheme, THEMES } from "./theme";

export function Sidebar({ isAway }: { isAway: boolean }): ReactNode {
  const { client, projects, status } = useSession();
  return (
    <header className="sidebar">
      <Link to="/" className="brand">
        <img src="/icon.svg" alt="" width={24} height={24} />
        Tallyhouse
      </Link>
      <Field label="Project">
        <Select
          options={projects}
          value={client.projectId}
          onChange={(project) => location.assign(projectHome(project!))}
        />
      </Field>
      <nav aria-label="Sections">
        {SECTIONS.map((section) => (
          <SectionLink key={section.path} {...section} />
        ))}
      </nav>
      <div className="account">
        <p className="service" title={`Tallyhouse ${status.version}`}>
          <span className={`dot ${isAway ? "error" : status.workers > 0 ? "ok" : "warn"}`} />
          {isAway ? "Not answering" : counted(status.workers, "worker")}
        </p>
        <span className="caller clipped" title={`Signed in with the key ${status.caller.name}`}>
          {status.caller.name}
        </span>
        <a className="button quiet square" href="/docs" aria-label="API reference" title="API reference">
          <BookOpen />
        </a>
        <ThemeButton />
        <Button icon={LogOut} label="Sign out" onClick={signOut} />
      </div>
    </header>
  );
}

function SectionLink({ path, label, icon: Icon, shortcut, needs }: Section): ReactNode {
  const refusal = useRefusal(needs);
  const content = (
    <>
      <Icon />
      {label}
    </>
  );
  return refusal ? (
    <a role="link" aria-disabled title={refusal}>
      {content}
    </a>
  ) : (
    <NavLink to={path}>
      {content}
      <kbd aria-hidden>g {shortcut}</kbd>
    </NavLink>
  );
}

const THEME_ICONS = { system: SunMoon, light: Sun, dark: Moon };

function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length]!;
  function change(): void {
    applyTheme(next);
    setTheme(next);
  }
  return <Button icon={THEME_ICONS[theme]} label={`Theme: ${theme}`} onClick={change} />;
}
