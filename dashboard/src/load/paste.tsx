import { useState, type ReactNode } from "react";
import { Button } from "../ui/button";
import { Panel } from "../ui/panel";
import type { Choosing } from "./choice";

const EXAMPLE = "time,page,visits\n2025-03-01T09:00:00Z,/pricing,12";

export function Paste({ onChoose }: Choosing): ReactNode {
  const [data, setData] = useState("");
  const format = /^\s*[[{]/.test(data) ? "nd-json" : "csv";
  return (
    <Panel title="Paste records" aside="JSON or CSV" padded>
      <textarea
        aria-label="Records"
        className="medium"
        placeholder={EXAMPLE}
        spellCheck={false}
        value={data}
        onChange={({ target }) => setData(target.value)}
      />
      <div className="row">
        <Button
          disabled={data.trim() === ""}
          onClick={() => onChoose({ type: "inline", data, formatSettings: { format } }, "pasted")}
        >
          Preview
        </Button>
      </div>
    </Panel>
  );
}
