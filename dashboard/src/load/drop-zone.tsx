import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useRef, useState, type DragEvent, type ReactNode } from "react";
import { useRefusal, useSession, type Permission } from "../session/session";
import { Button } from "../ui/button";
import { Failure } from "../ui/failure";
import { bytes } from "../ui/quantities";
import type { Choosing } from "./choice";
import { upload } from "./upload";

const NEEDS: Permission[] = ["ManageFiles"];

export function DropZone({ onChoose }: Choosing): ReactNode {
  const session = useSession();
  const picker = useRef<HTMLInputElement>(null);
  const [isOver, setOver] = useState(false);
  const [progress, setProgress] = useState({ name: "", sent: 0, size: 0 });

  const { mutate, isPending, error } = useMutation({
    async mutationFn(files: File[]) {
      const names = new Set<string>();
      for (const file of files) {
        const show = (sent: number): void => setProgress({ name: file.name, sent, size: file.size });
        show(0);
        names.add(await upload(session, file, show));
      }
      return [...names];
    },
    onSuccess: (fileList, files) => onChoose({ type: "uploaded", fileList }, files[0]!.name),
  });
  const isClosed = useRefusal(NEEDS) !== undefined || isPending;
  const take = (files: FileList | null): void => (files?.length && !isClosed ? mutate([...files]) : undefined);

  function onDrag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover" && !isClosed);
    if (event.type === "drop") take(event.dataTransfer.files);
  }

  return (
    <>
      <section
        className={`drop-zone empty ${isOver ? "over" : ""}`}
        aria-label="Drop files"
        onDragOver={onDrag}
        onDragLeave={onDrag}
        onDrop={onDrag}
      >
        <FileUp />
        <h2>{isPending ? `Uploading ${progress.name}` : "Drop files here"}</h2>
        {isPending ? (
          <>
            <p>{`${bytes(Math.min(progress.sent, progress.size))} of ${bytes(progress.size)}`}</p>
            <progress aria-label="Upload" value={progress.sent} max={progress.size || 1} />
          </>
        ) : (
          <>
            <p>JSON, CSV, Parquet, Avro or ORC, compressed or not, up to 10 GB each.</p>
            <Button kind="primary" needs={NEEDS} onClick={() => picker.current!.click()}>
              Choose files
            </Button>
            <input ref={picker} type="file" multiple hidden onChange={({ target }) => take(target.files)} />
          </>
        )}
      </section>
      <Failure error={error} />
    </>
  );
}
