import { createHash } from "node:crypto";
import pLimit from "p-limit";
import { FileError } from "../contract/errors.js";
import { formatsOfName } from "../contract/file-names.js";
import { listEntries, type ZipEntry } from "../formats/compression/zip.js";
import { settingsFor } from "../formats/formats.js";
import type { PinnedInput, SourceContext } from "./source.js";
import { inputOpener, type SourceType } from "./sources.js";

/** Folders, and what archivers and file managers add by themselves. */
const NOT_A_FILE = /\/$|(^|\/)(\.(?!\.?\/)|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/;

/** Puts the files of each zip archive in its place, so that each has its own format, header, positions and status. */
export async function unpackArchives(
  context: SourceContext,
  type: SourceType,
  inputs: PinnedInput[],
): Promise<PinnedInput[]> {
  const [open, limit] = [inputOpener(context, type), pLimit(16)];
  const unpack = async (archive: PinnedInput): Promise<PinnedInput | PinnedInput[]> => {
    try {
      const entries = await listEntries(open(archive).input);
      const files = entries.filter(({ name, content }) => !content || !NOT_A_FILE.test(name));
      return files.length > 0 ? inputsOf(archive, files) : { ...archive, skipped: "The archive holds no file." };
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      return { ...archive, error: error.message };
    }
  };
  const isArchive = ({ settings, error }: PinnedInput): boolean => settings.compressionFormat === "zip" && !error;
  return (await Promise.all(inputs.map((input) => (isArchive(input) ? limit(unpack, input) : input)))).flat();
}

function inputsOf(archive: PinnedInput, entries: ZipEntry[]): PinnedInput[] {
  const isData = ({ name }: ZipEntry): boolean => formatsOfName(name).dataFormat !== undefined;
  const hasData = entries.some(isData);
  return entries.map((entry): PinnedInput => {
    const { digest, ref } = archive;
    const settings = settingsFor(entry.name, archive.settings);
    const input = { name: `${archive.name}/${entry.name}`, size: entry.storedSize, settings, ref, entry };
    if (hasData && !isData(entry))
      return { ...input, skipped: "Unlike others in its archive, it is not named as a data file." };
    if (formatsOfName(entry.name).compressionFormat)
      return { ...input, error: "It is compressed again inside its archive. Unpack the archive first." };
    return { ...input, digest: digest && createHash("sha256").update(`${digest} ${entry.offset}`).digest("hex") };
  });
}
