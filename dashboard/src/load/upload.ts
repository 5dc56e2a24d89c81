import { createClient } from "tallyhouse/client/client";
import { findUpload } from "tallyhouse/client/uploads";
import { splitFileName } from "tallyhouse/contract/file-names";
import type { Session } from "../session/session";

/**
 * The name of an upload with this file's content. One of the same name with other content is left alone, since someone
 * may be about to post a job for it.
 */
export async function upload(session: Session, file: File, onSent: (bytes: number) => void): Promise<string> {
  const { apiKey, client } = session;
  const { stem, extensions } = splitFileName(file.name);
  const existing = await findUpload(client, stem + extensions);
  const name = existing ? `${stem}-${Date.now().toString(36)}${extensions}` : stem + extensions;

  const form = new FormData();
  form.set("file", file, name);
  const fetch = (request: Request): Promise<Response> => sendWithProgress(request, form, onSent);
  const uploaded = await createClient({ baseUrl: location.origin, apiKey, project: client.projectId, fetch }).upload(
    name,
    file,
  );
  if (existing?.digest.hash !== uploaded.digest.hash) return name;

  const path = { projectId: client.projectId, fileName: name };
  await client.api.DELETE("/v1/projects/{projectId}/files/{fileName}", { params: { path } });
  return existing.name;
}

/** `fetch` tells nothing of an upload's progress. The form is passed apart, as reading it back would fill memory. */
function sendWithProgress(request: Request, form: FormData, onSent: (bytes: number) => void): Promise<Response> {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(request.method, request.url);
    sending.setRequestHeader("Authorization", request.headers.get("Authorization")!);
    sending.upload.addEventListener("progress", ({ loaded }) => onSent(loaded));
    sending.addEventListener("load", () => resolve(new Response(sending.responseText, { status: sending.status })));
    sending.addEventListener("error", () =>
      reject(
        new Error("The upload broke off. Check that Tallyhouse is running, and that this is a file, not a folder."),
      ),
    );
    sending.send(form);
  });
}
