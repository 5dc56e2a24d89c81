import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { RejectFilters } from "tallyhouse/client/client";
import type { Job } from "../jobs/job";
import { useWrite } from "../session/requests";
import { Dialog, DialogButton, type Closable } from "../ui/dialog";
import { Field } from "../ui/field";
import { Select } from "../ui/select";

const FORMATS = {
  raw: "The records alone, as a file that loads again",
  csv: "CSV, with reasons, for a spreadsheet",
  ndjson: "NDJSON, with everything that is known",
};

interface DownloadProps {
  job: Job;
  filters: RejectFilters;
}

export function DownloadRejects(props: DownloadProps): ReactNode {
  return (
    <DialogButton icon={Download} opens={(close) => <ChooseFormat {...props} onClose={close} />}>
      Download
    </DialogButton>
  );
}

function ChooseFormat({ job, filters, onClose }: Closable & DownloadProps): ReactNode {
  const [format, setFormat] = useState<keyof typeof FORMATS | undefined>("csv");
  // A plain link cannot send the key in a header, and the key never goes in an address.
  const write = useWrite(async ({ api, path }) => {
    const { data, response } = await api.GET("/v1/projects/{projectId}/jobs/{jobId}/rejects/download", {
      params: { path: { ...path, jobId: job.id }, query: { ...filters, format } },
      parseAs: "blob",
    });
    save(data!, /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1] ?? "rejects");
    return {};
  });
  return (
    <Dialog title="Download these rejects" confirm="Download" write={write} onClose={onClose}>
      <Field label="Format">
        <Select options={FORMATS} value={format} onChange={setFormat} />
      </Field>
    </Dialog>
  );
}

function save(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
