import type { UseMutationResult } from "@tanstack/react-query";
import { useEffect, useId, useRef, useState, type ReactNode } from "react";
import { Button, type ButtonProps } from "./button";
import { Failure } from "./failure";

export interface Closable {
  onClose: () => void;
}

interface DialogProps extends Closable {
  title: string;
  /** The label of the button that goes ahead. */
  confirm: string;
  danger?: boolean;
  ready?: boolean;
  write: UseMutationResult<unknown, Error, void>;
  children: ReactNode;
}

/** A modal form that sends one request, and closes once that has worked. */
export function Dialog({ title, confirm, danger, ready = true, write, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={titleId}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          write.mutate(undefined, { onSuccess: close });
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Failure error={write.error} />
        <footer className="row">
          <Button onClick={close}>Close</Button>
          <Button type="submit" kind={danger ? "danger" : "primary"} disabled={!ready} busy={write.isPending}>
            {confirm}
          </Button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button that opens a dialog. The dialog is made afresh each time, so it remembers nothing. */
export function DialogButton({
  opens,
  ...button
}: ButtonProps & { opens: (close: () => void) => ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && opens(() => setOpen(false))}
    </>
  );
}
