/** Whether the file in which a host saved an output may stand in for the text that it handed us. */
import type { OutputFiles } from "../../ports/output-files.ts";
import { MAX_PAYLOAD_BYTES } from "../archive/model.ts";
import type { ToolOutput } from "./tool-call.ts";

export interface FullOutput {
  readonly path: string;
  readonly bytes: number;
}

/** Room for the white space that a host trims, and for a cut character. */
const SLACK_BYTES = 4096;

/** A text that another hook has changed, to hide a secret say, never gives way to the file. */
export function fullOutputOf(output: ToolOutput, files: OutputFiles): FullOutput | undefined {
  const { fullOutputPath: path, excerpts } = output;
  const bytes = path === undefined ? undefined : files.size(path);
  if (path === undefined || bytes === undefined || bytes > MAX_PAYLOAD_BYTES) return undefined;
  const file = { path, bytes };
  if (excerpts === undefined) return file;
  return excerpts.length > 0 && excerpts.every((text) => isAtAnEnd(text, file, files)) ? file : undefined;
}

/** Compares text, not bytes, since a host replaces invalid UTF-8. */
function isAtAnEnd(excerpt: string, { path, bytes }: FullOutput, files: OutputFiles): boolean {
  if (excerpt === "") return false;
  const length = Math.min(bytes, Buffer.byteLength(excerpt) + SLACK_BYTES);
  const textAt = (offset: number): string => new TextDecoder().decode(files.slice(path, offset, length));
  const tail = textAt(bytes - length);
  if (tail.endsWith(excerpt) || tail.endsWith(`${excerpt}\n`)) return true;
  const words = excerpt.trim();
  return words !== "" && textAt(0).trimStart().startsWith(words);
}
