import type { ArchivedCall, ArchiveReader } from "../../ports/archive-reader.ts";
import { YarpError } from "../errors.ts";
import { PatternTooSlow } from "../recovery/deadline.ts";

/** Hears of each call that a long walk through the archive passes. */
export interface WalkObserver {
  visited(call: ArchivedCall): void;
  damaged(call: ArchivedCall, cause: string): void;
}

/**
 * Reads each call, leaving out those for which `read` gives nothing. The archive is live, so a call
 * may be finished or pruned while it is read; one that stays unreadable is reported and passed over.
 */
export async function* readEach<T>(
  reader: ArchiveReader,
  calls: Iterable<ArchivedCall>,
  observer: WalkObserver,
  read: (call: ArchivedCall) => Promise<T | undefined>,
): AsyncGenerator<T> {
  const attempt = async (call: ArchivedCall | undefined, isLast: boolean): Promise<T | undefined> => {
    if (call === undefined) return undefined;
    try {
      return await read(call);
    } catch (error) {
      if (!(error instanceof YarpError) || error.kind !== "data" || error instanceof PatternTooSlow)
        throw error;
      if (!isLast) return attempt(reader.callsByRef(call.ref, 1)[0], true);
      observer.damaged(call, error.message);
      return undefined;
    }
  };
  for (const call of calls) {
    const value = await attempt(call, false);
    observer.visited(call);
    if (value !== undefined) yield value;
  }
}
