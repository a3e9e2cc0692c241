import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { isUtf8 } from "node:buffer";
import { RequestRejected } from "../../src/domain/archive/rejection.ts";

const keyOf = (...parts) => JSON.stringify(parts.map((part) => String(part).toWellFormed()));
const sessionKey = ({ agent, account, sourceSessionId }) => keyOf(agent, account, sourceSessionId);
const hex = (sha256) => Buffer.from(sha256).toString("hex");

/** What survives a crash: the committed rows. Give one disk to each store that opens it. */
export function fakeDisk() {
  return { rows: { sessions: new Map(), calls: new Map(), payloads: new Map() }, commits: 0, references: 0 };
}

/**
 * An ArchiveStore in memory. Nothing reaches `disk` before `commit`, so dropping the store is a crash.
 * `before(method)` runs ahead of every method, and may throw to stand for a fault there.
 */
export function fakeStore(disk = fakeDisk(), before = (_method) => {}) {
  let working;
  let saved;
  const copy = (tables) =>
    Object.fromEntries(Object.entries(tables).map(([name, map]) => [name, new Map(map)]));
  const rows = () => working ?? assert.fail("no transaction is open");
  const outside = () => assert.equal(working, undefined, "a transaction is open");
  const callWhere = (test) => rows().calls.values().find(test);
  const update = (id, change) => rows().calls.set(id, { ...rows().calls.get(id), ...change });
  const snapshotsOf = (id) => rows().calls.get(id).snapshots;
  const endSavepoint = () => {
    const state = saved ?? assert.fail("no savepoint is open");
    saved = undefined;
    return state;
  };
  const dropIfOrphan = ({ payload: { sha256 } }) => {
    const key = hex(sha256);
    if (callWhere((call) => call.snapshots.some(({ payload }) => hex(payload.sha256) === key))) return 0;
    const bytes = rows().payloads.get(key)?.body.length ?? 0;
    rows().payloads.delete(key);
    return bytes;
  };
  const methods = {
    begin() {
      outside();
      working = copy(disk.rows);
    },
    savepoint() {
      assert.equal(saved, undefined, "a savepoint is open");
      saved = copy(rows());
    },
    release: () => void endSavepoint(),
    rollBackSavepoint: () => void (working = endSavepoint()),
    commit() {
      disk.rows = rows();
      disk.commits += 1;
      working = saved = undefined;
    },
    rollBack: () => void (working = saved = undefined),
    checkpoint: () => (outside(), true),
    isAtPath: () => true,
    close: () => void (working = saved = undefined),
    isCompactable: () => true,
    rewrite: outside,
    releaseFreePages: () => (rows(), false),

    saveSession(session) {
      const { sessions } = rows();
      const old = sessions.get(sessionKey(session));
      const id = old?.id ?? sessions.size + 1;
      sessions.set(sessionKey(session), {
        ...session,
        id,
        startedAtMs: old?.startedAtMs ?? session.startedAtMs,
      });
      return id;
    },
    addCall(sessionId, call) {
      const key = keyOf(sessionId, call.sourceCallId);
      if (callWhere((row) => row.key === key)) return undefined;
      const id = Math.max(0, ...rows().calls.keys()) + 1;
      const archiveRef = `yr_${(++disk.references).toString(16).padStart(32, "0")}`;
      const texts = ["toolName", "provider", "model", "workingDirectory"].map((field) => [
        field,
        call[field]?.toWellFormed() ?? null,
      ]);
      const outcome = { status: "started", isError: null, executed: null, finishedAtMs: null };
      update(id, {
        ...call,
        ...Object.fromEntries(texts),
        ...outcome,
        id,
        key,
        sessionId,
        archiveRef,
        snapshots: [],
      });
      return { id, archiveRef };
    },
    findCall({ session, sourceCallId }) {
      const key = keyOf(rows().sessions.get(sessionKey(session))?.id, sourceCallId);
      return callWhere((row) => row.key === key);
    },
    findCallId: (archiveRef) => callWhere((row) => row.archiveRef === archiveRef)?.id,
    setOutcome: (id, outcome) => void update(id, outcome),
    waiveStreams: (id) => void update(id, { requiresStreams: false }),
    snapshotsOf,
    addSnapshots(id, snapshots) {
      for (const { payload } of snapshots) rows().payloads.set(hex(payload.sha256), payload);
      update(id, { snapshots: [...snapshotsOf(id), ...snapshots] });
    },
    deleteSnapshot(id, snapshot) {
      const isOther = ({ subject, stage }) => subject !== snapshot.subject || stage !== snapshot.stage;
      update(id, { snapshots: snapshotsOf(id).filter(isOther) });
      dropIfOrphan(snapshot);
    },
    callsAfter: (id, limit) => [...rows().calls.values()].filter((call) => call.id > id).slice(0, limit),
    deleteCall(id) {
      const snapshots = snapshotsOf(id);
      rows().calls.delete(id);
      return snapshots.reduce((bytes, snapshot) => bytes + dropIfOrphan(snapshot), 0);
    },
  };
  const guarded = Object.entries(methods).map(([name, method]) => [
    name,
    (...args) => (before(name), method(...args)),
  ]);
  return { disk, ...Object.fromEntries(guarded) };
}

/** A Preparer that compresses nothing. `files` maps a path to its bytes; only files give a promise. */
export function fakePreparer(files = new Map()) {
  const encode = (body) => ({
    sha256: hash("sha256", body, "buffer"),
    compression: "none",
    rawBytes: body.length,
    isUtf8: isUtf8(body),
    body,
  });
  async function* read(path) {
    if (!files.has(path)) throw new RequestRejected("cannot read the file");
    yield Buffer.from(files.get(path));
  }
  return {
    encoder: {
      encodeText: (text) => encode(Buffer.from(text)),
      encodeFile: async (chunks) => encode(Buffer.concat(await Array.fromAsync(chunks))),
    },
    spools: { readSpool: ({ path }) => read(path), readFullOutput: read },
  };
}
