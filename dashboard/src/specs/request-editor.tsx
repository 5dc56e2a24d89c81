import { useState, type ReactNode } from "react";
import { useSession } from "../session/session";
import { Boundary } from "../ui/boundary";
import { CodeBlock } from "../ui/code";
import { Notice } from "../ui/notice";
import { ViewSwitch } from "../ui/tabs";
import { curlCommand } from "./curl";
import { JsonEditor } from "./json-editor";
import { prettyJson } from "./json-text";

const VIEWS = ["Form", "JSON", "curl"] as const;

interface RequestEditorProps<T> {
  /** Where in the project the request is posted. */
  path: string;
  request: T;
  onChange: (request: T) => void;
  onValidity: (isValid: boolean) => void;
  /** The form. */
  children: ReactNode;
}

/** One request, as a form, as JSON and as a command. An edit in either of the first two shows in all three. */
export function RequestEditor<T>({ path, request, onChange, onValidity, children }: RequestEditorProps<T>): ReactNode {
  const [view, setView] = useState<(typeof VIEWS)[number]>("Form");
  const url = `${location.origin}/v1/projects/${useSession().client.projectId}${path}`;
  const misshapen = <Notice tone="warn">The form cannot show this request. Correct it as JSON.</Notice>;
  return (
    <div className="stack">
      <ViewSwitch
        options={VIEWS}
        value={view}
        onChange={(next) => {
          // Leaving the JSON view drops text that is not JSON.
          if (next !== view) onValidity(true);
          setView(next);
        }}
      />
      {view === "Form" && <Boundary fallback={misshapen}>{children}</Boundary>}
      {view === "JSON" && <JsonEditor label="Request" initial={request} onChange={onChange} onValidity={onValidity} />}
      {view === "curl" && (
        <div className="panel">
          <CodeBlock text={curlCommand(url, prettyJson(request))} />
        </div>
      )}
    </div>
  );
}
