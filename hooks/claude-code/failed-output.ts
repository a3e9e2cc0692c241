/**
 * Of a failed command's output, Claude Code passes on 10,000 characters from the first 30,000 and deletes
 * the rest, so the test totals at the end are lost. The shell still has that file open as it exits.
 */
import { MAX_PAYLOAD_BYTES } from "../../src/domain/archive/model.ts";
import type { ToolOutput } from "../../src/domain/capture/tool-call.ts";
import { quote } from "../../src/domain/shell/quote.ts";
import type { KeptOutput, SessionFiles } from "../../src/ports/session-files.ts";
import { ERROR_GAP } from "./tools.ts";

const LEAST_KEPT_BYTES = 4000;
/** A shorter text could be the beginning of another command's output. */
const LEAST_MATCHED_CHARS = 1000;
/** Past the highest limit that Claude Code can be given. */
const MATCHED_BYTES = 1024 * 1024;
/** A call's start is reckoned back from the hook's, which may be this late. */
const HOOK_DELAY_MS = 5000;

/**
 * A line for the agent's shell that copies the file when a command fails. It finds the file through /proc, and
 * does nothing without it. It prints nothing, also under `set -x`, and leaves the status alone, also under `set -e`.
 */
export function keepingTrap(files: SessionFiles): string {
  const place = files.outputPlace();
  if (place === undefined) return "";
  const folder = quote(place.folder);
  const copy = `${folder}/${quote(place.prefix)}"$yarp_status.$$"${quote(place.suffix)}`;
  const keep = [
    `[ "$yarp_status" != 0 ] && [ -O ${folder} ] && [ ! -h ${folder} ] &&`,
    `PATH=/usr/bin:/bin:$PATH && command find "$(command readlink /proc/$$/fd/1)" -path '*/tasks/*.output' -type f`,
    `-size +${LEAST_KEPT_BYTES}c -size -${MAX_PAYLOAD_BYTES}c`,
    `-exec cp {} ${copy}.part ';' -exec mv ${copy}.part ${copy} ';'`,
  ].join(" ");
  return `trap ${quote(`{ yarp_status=$?; ${keep} || :; } 2>/dev/null`)} EXIT\n`;
}

/** The shell knows no call id, so a copy is the call's only if it alone fits its time, exit code and text. */
export function keptOutputOf(
  output: ToolOutput,
  startedAtMs: number,
  files: SessionFiles,
): KeptOutput | undefined {
  if (output.text.length < LEAST_MATCHED_CHARS) return undefined;
  // Each cut may have split a character.
  const [head = "", ...rest] = output.text
    .split(ERROR_GAP)
    .map((part, at) => part.slice(Math.min(at, 1), -1));
  const fitting = files.outputs().filter((kept) => {
    if (!kept.label.startsWith(`${output.exitCode}.`) || kept.writtenAtMs < startedAtMs - HOOK_DELAY_MS)
      return false;
    const beginning = files.beginningOf(kept, MATCHED_BYTES);
    return beginning.startsWith(head) && rest.every((part) => beginning.includes(part));
  });
  return fitting.length === 1 ? fitting[0] : undefined;
}
