import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "./button";

export function CodeBlock({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  return (
    <div className="code">
      <pre tabIndex={0}>{text}</pre>
      {/* A browser offers its clipboard only over HTTPS and on this computer. */}
      {isSecureContext && (
        <Button
          icon={copied === text ? Check : Copy}
          label="Copy"
          onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
        />
      )}
    </div>
  );
}
