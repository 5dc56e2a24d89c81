import {
  deleteUpload,
  findUpload,
  listUploads,
  nameTaken,
  nameUpload,
  requireUpload,
  storeContent,
  uploadTooLarge,
  type StoredContent,
  type Upload,
} from "../../catalog/files.js";
import { badArgument, RequestError } from "../../contract/errors.js";
import { formatsOfName } from "../../contract/file-names.js";
import { LIMITS } from "../../contract/limits.js";
import type { Schemas } from "../../contract/schemas.js";
import { validate } from "../../contract/validation.js";
import type { Call, Handlers } from "../handler.js";
import { readForm } from "../multipart.js";
import { pageOf } from "../paging.js";

/** Room for the boundaries, headers and fields around a file of the largest size. */
const FORM_OVERHEAD_BYTES = 1024 * 1024;

export const fileRoutes: Handlers = {
  async uploadFile(call) {
    const upload = await receive(call);
    await nameUpload(call.stores, call.project, upload, call.query.overwrite ?? false);
    return showFile(upload);
  },

  async listFiles({ stores, project, query }) {
    const uploads = await listUploads(stores, project);
    return { files: pageOf(uploads, query).values.map(showFile), totalCount: uploads.length };
  },

  async getFile({ stores, project, params }) {
    return showFile(await requireUpload(stores, project, params.fileName));
  },

  async deleteFile({ stores, project, params }) {
    await requireUpload(stores, project, params.fileName);
    await deleteUpload(stores, project, params.fileName);
  },
};

async function receive({ stores, project, query, request }: Call<"uploadFile">): Promise<Upload> {
  if (Number(request.headers["content-length"]) > LIMITS.uploadBytes + FORM_OVERHEAD_BYTES) throw uploadTooLarge();
  let stored: (StoredContent & { name: string }) | undefined;
  try {
    const fields = await readForm(request, async (name, content) => {
      checkName(name);
      // `nameUpload` decides; this only spares the caller from sending a whole file first.
      if (!query.overwrite && (await findUpload(stores, project, name))) throw nameTaken(name);
      stored = { name, ...(await storeContent(stores, project, content)) };
    });
    const { dataFormat, compressionFormat } = validate("FileUpload", { ...fields, file: "" });
    return { ...stored!, dataFormat, compressionFormat, uploadedOnDate: new Date().toISOString() };
  } catch (error) {
    if (stored) await stores.storage.remove(stored.key);
    throw error;
  }
}

function checkName(name: string): void {
  try {
    validate("Name", name);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw badArgument({ message: `The file's name cannot be used. ${error.message}`, target: "file" });
  }
}

function showFile({ id, name, sizeBytes, md5, uploadedOnDate, ...stated }: Upload): Schemas["File"] {
  const suggested = formatsOfName(name);
  return {
    id,
    name,
    sizeBytes,
    dataFormat: stated.dataFormat ?? suggested.dataFormat,
    compressionFormat: stated.compressionFormat ?? suggested.compressionFormat,
    digest: { algo: "md5", hash: md5 },
    uploadedOnDate,
  };
}
