/**
 * Of a failed command's output, Claude Code passes on 10,000 characters from the first 30,000 and deletes
 * the rest, so the test totals at the end are lost. The shell still has that file open as it exits.
 */
import type { ToolOutput } from "../../src/domain/capture/tool-call.ts";
import { quote } from "../../src/domain/shell/quote.ts";
import type { KeptOutput, SessionFiles } from "../../src/ports/session-files.ts";
import { ERROR_GAP, MOST_SAVED_BYTES } from "./tools.ts";

const LEAST_KEPT_BYTES = 4000;
/** Past the highest limit that Claude Code can be given. */
const MATCHED_BYTES = 1024 * 1024;
/** A call's start is reckoned back from the hook's, which may be this late. */
const HOOK_DELAY_MS = 5000;

/**
 * Lines for the agent's shell that copy the file when a command fails: Claude Code refuses one with a second link.
 * They find it through /proc, and do nothing without that. They leave the status alone, also under `set -e`, and
 * print nothing, also under `set -x` or a DEBUG trap. `set -v` echoes the trap's own text, so that is short.
 */
export function keepingTrap(files: SessionFiles): string {
  const place = files.outputPlace();
  if (place === undefined) return "";
  const folder = quote(place.folder);
  const copy = `${folder}/${quote(place.prefix)}"$1.$$"${quote(place.suffix)}`;
  const keep = [
    `[ -O ${folder} ] && [ ! -h ${folder} ] && [ -e ${quote(place.permit)} ] && export PATH="/usr/bin:/bin:\${PATH-}" &&`,
    `command find "$(command readlink /proc/$$/fd/3)" -path '*/tasks/*.output' -type f`,
    `-size +${LEAST_KEPT_BYTES - 1}c -size -${MOST_SAVED_BYTES}c`,
    `-exec cp {} ${copy}.part ';' -exec mv ${copy}.part ${copy} ';'`,
  ].join(" ");
  return [
    `_yarp_keep() { [ "$1" = 0 ] || (${keep}) || :; }`,
    `trap '{ _yarp_keep "$?"; } 2>/dev/null 3>&1 >&2 || { :; } >/dev/null 2>&1' EXIT\n`,
  ].join("\n");
}

/** The shell knows no call id, so a copy is the call's only if it alone fits its time, exit code and text. */
export function keptOutputOf(
  output: ToolOutput,
  startedAtMs: number,
  files: SessionFiles,
): KeptOutput | undefined {
  // A shorter output has no copy of its own, but may be how another begins.
  if (Buffer.byteLength(output.text) < LEAST_KEPT_BYTES) return undefined;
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
