import { type ArchiveStore, type CallAge, StoreBusy, StoreFailed } from "../../ports/archive-store.ts";
import type { MaintenanceOperation, Receipt } from "./operations.ts";
import { DAY_MS } from "./time.ts";

/**
 * Work in slices. Call `next()` outside any transaction: it commits at most one short transaction, then
 * yields how many milliseconds to leave it (0: just serve who is waiting). It may be dropped between slices.
 */
export type Maintenance<Result = Receipt> = Generator<number, Result, void>;

const CALLS_PER_SLICE = 200;
const BYTES_PER_SLICE = 8 * 1024 ** 2;
const RETRY_MS = 50;
const MOST_RETRIES = 200;

export function* maintain(operation: MaintenanceOperation, store: ArchiveStore): Maintenance {
  const isForget = operation.operation === "forget";
  const deletedCalls = isForget
    ? yield* deleteReferenced(operation.archiveRefs, store)
    : yield* deleteWhere(
        ({ finishedAtMs }) => finishedAtMs !== null && finishedAtMs < operation.beforeMs,
        store,
      );
  // Even with secure_delete, SQLite leaves old copies of a row in the slack of pages that it has rebalanced.
  const unwritten = isForget || !store.isCompactable() ? yield* obstacleTo(rewrite(store)) : undefined;
  const unshrunk = yield* obstacleTo(shrink(store));
  const leftover = unwritten ?? unshrunk;
  return leftover === undefined ? { deletedCalls } : { deletedCalls, leftover };
}

/**
 * Applies `archive.keep_days`, to interrupted calls too. It never rewrites the archive, as nobody is there
 * to be told of the pause; an archive that needs that reuses its free pages instead.
 */
export function* expire(keepDays: number, nowMs: number, store: ArchiveStore): Maintenance {
  const beforeMs = nowMs - keepDays * DAY_MS;
  const deletedCalls = yield* deleteWhere(
    (call) => (call.finishedAtMs ?? call.startedAtMs) < beforeMs,
    store,
  );
  if (deletedCalls > 0) yield* obstacleTo(shrink(store));
  return { deletedCalls };
}

function* deleteWhere(isOld: (call: CallAge) => boolean, store: ArchiveStore): Maintenance<number> {
  let total = 0;
  for (let cursor = 0; ;) {
    const slice = yield* transact(store, () => {
      let [lastId, deleted, bytes] = [cursor, 0, 0];
      for (const call of store.callsAfter(cursor, CALLS_PER_SLICE)) {
        lastId = call.id;
        if (!isOld(call)) continue;
        deleted += 1;
        bytes += store.deleteCall(call.id);
        if (bytes >= BYTES_PER_SLICE) break;
      }
      return { lastId, deleted };
    });
    if (slice.lastId === cursor) return total;
    cursor = slice.lastId;
    total += slice.deleted;
  }
}

/** The first goes last, so that an interrupted forget can be asked for again by the same reference. */
function* deleteReferenced(archiveRefs: readonly string[], store: ArchiveStore): Maintenance<number> {
  let total = 0;
  for (const archiveRef of archiveRefs.toReversed()) {
    total += yield* transact(store, () => {
      const id = store.findCallId(archiveRef);
      if (id !== undefined) store.deleteCall(id);
      return id === undefined ? 0 : 1;
    });
  }
  return total;
}

function rewrite(store: ArchiveStore): Maintenance<void> {
  return whenFree(() => store.rewrite());
}

/** Takes the free pages out of the database, and the deleted rows out of the log. */
function* shrink(store: ArchiveStore): Maintenance<void> {
  let hasFreePages = store.isCompactable();
  while (hasFreePages) hasFreePages = yield* transact(store, () => store.releaseFreePages());
  yield* whenFree(() => {
    if (!store.checkpoint("truncate")) throw new StoreBusy();
  });
}

/** For tidying after a deletion, which stands whether or not this succeeds. */
function* obstacleTo(tidying: Maintenance<void>): Maintenance<string | undefined> {
  try {
    yield* tidying;
    return undefined;
  } catch (error) {
    if (error instanceof StoreBusy) return "another process is still using the archive";
    if (error instanceof StoreFailed && error.reason === "full") return error.message;
    throw error;
  }
}

function* transact<T>(store: ArchiveStore, work: () => T): Maintenance<T> {
  const result = yield* whenFree(() => inTransaction(store, work));
  yield 0;
  store.checkpoint("bounded");
  return result;
}

export function inTransaction<T>(store: ArchiveStore, work: () => T): T {
  store.begin();
  try {
    const value = work();
    store.commit();
    return value;
  } catch (error) {
    store.rollBack();
    throw error;
  }
}

function* whenFree<T>(attempt: () => T): Maintenance<T> {
  for (let retries = 0; ; retries++) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof StoreBusy) || retries === MOST_RETRIES) throw error;
    }
    yield RETRY_MS;
  }
}
