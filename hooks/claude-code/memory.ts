/** Carries a session's memory from one hook process to the next. Warnings are claimed one by one instead. */
import type { SessionMemory } from "../../src/domain/capture/archive-link.ts";
import type { SessionFiles } from "../../src/ports/session-files.ts";

/** What one process changed. A pause that has ended is null. */
interface Note extends Pick<SessionMemory, "withheldFiles" | "withheldProcesses"> {
  readonly pause?: SessionMemory["pause"] | null;
}

export function recalled(files: SessionFiles): SessionMemory {
  const notes = files.recall() as Note[];
  return {
    pause: notes.findLast(({ pause }) => pause !== undefined)?.pause ?? undefined,
    withheldFiles: notes.flatMap((note) => note.withheldFiles ?? []),
    withheldProcesses: notes.flatMap((note) => note.withheldProcesses ?? []),
  };
}

export function rememberChanges(before: SessionMemory, after: SessionMemory, files: SessionFiles): void {
  if (after.pause !== before.pause) files.remember({ pause: after.pause ?? null });
  for (const list of ["withheldFiles", "withheldProcesses"] as const) {
    const added = after[list]?.filter((item) => !before[list]?.includes(item)) ?? [];
    if (added.length > 0) files.remember({ [list]: added });
  }
}
