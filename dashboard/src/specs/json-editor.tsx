import { useState, type ReactNode } from "react";
import { parseJson } from "tallyhouse/contract/json";
import { Failure } from "../ui/failure";
import { prettyJson } from "./json-text";

interface JsonEditorProps<T> {
  label: string;
  initial: T;
  /** Called while the text is a JSON object. Whether that is a good request is for the service to say. */
  onChange: (value: T) => void;
  onValidity: (isValid: boolean) => void;
}

export function JsonEditor<T>({ label, initial, onChange, onValidity }: JsonEditorProps<T>): ReactNode {
  const [text, setText] = useState(() => prettyJson(initial));
  const [problem, setProblem] = useState<Error>();

  function edit(next: string): void {
    setText(next);
    try {
      const value = parseJson(next);
      if (!next.trimStart().startsWith("{")) throw new Error("A request is a JSON object.");
      onChange(value as T);
      setProblem(undefined);
      onValidity(true);
    } catch (error) {
      setProblem(error as Error);
      onValidity(false);
    }
  }

  return (
    <>
      <textarea
        className="tall"
        aria-label={label}
        aria-invalid={problem !== undefined}
        spellCheck={false}
        value={text}
        onChange={({ target }) => edit(target.value)}
      />
      <Failure error={problem} />
    </>
  );
}
