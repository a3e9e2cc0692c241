import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { apply } from "../../src/domain/archive/apply.ts";
import { expire, maintain } from "../../src/domain/archive/maintenance.ts";
import { prepare } from "../../src/domain/archive/prepare.ts";
import { RequestRejected } from "../../src/domain/archive/rejection.ts";
import { replayPolicyOf } from "../../src/domain/archive/replay-policy.ts";
import { DAY_MS } from "../../src/domain/archive/time.ts";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import {
  callOperations,
  drive,
  inTransaction,
  SESSION,
  textResult,
  wholeCall,
  write,
} from "../support/archive.ts";
import { fakeDisk, fakePreparer, fakeStore } from "../support/fake-store.ts";
import { sandbox } from "../support/sandbox.ts";

/** Each gives a store and a view of what it has committed. */
const STORES = {
  sqlite(t) {
    const { archive } = sandbox(t);
    const store = openForWriting(archive);
    const reader = connect(archive, { readOnly: true });
    t.after(() => (reader.close(), store.close()));
    const count = (table) => reader.prepare(`SELECT count(*) AS n FROM ${table}`).get().n;
    return {
      store,
      counts: () => ({
        sessions: count("sessions"),
        calls: count("tool_calls"),
        payloads: count("payloads"),
      }),
      sessionStart: () => reader.prepare("SELECT started_at_ms AS ms FROM sessions").get().ms,
    };
  },
  fake() {
    const disk = fakeDisk();
    return {
      store: fakeStore(disk),
      counts: () => Object.fromEntries(Object.entries(disk.rows).map(([name, rows]) => [name, rows.size])),
      sessionStart: () => [...disk.rows.sessions.values()][0].startedAtMs,
    };
  },
};

const spool = (path, bytes = 3) => ({ path, device: "1", inode: "1", bytes });
const SPOOLS = { stdout: spool("/out"), stderr: spool("/err") };
const call = callOperations("c1");

for (const [name, open] of Object.entries(STORES)) {
  const setUp = (t) => {
    const opened = open(t);
    const files = new Map(Object.entries({ "/out": "out", "/err": "err", "/full": "all of it" }));
    const preparer = fakePreparer(files);
    const send = (...operations) => write(opened.store, operations, preparer);
    return {
      ...opened,
      files,
      preparer,
      send,
      refuses: (operation, message) =>
        assert.rejects(
          send(operation),
          (error) => error instanceof RequestRejected && message.test(error.message),
        ),
      row: ({ key } = call) => inTransaction(opened.store, () => opened.store.findCall(key)),
    };
  };

  describe(`the ${name} store`, () => {
    test("shows nothing before the commit, and nothing after a rollback", (t) => {
      const { store, counts, preparer } = setUp(t);
      store.begin();
      apply(prepare(call.begin(), preparer), store);
      assert.equal(counts().calls, 0);
      store.rollBack();
      store.rollBack();
      assert.deepEqual(counts(), { sessions: 0, calls: 0, payloads: 0 });
    });

    test("commits the second of two requests with one payload, after the first inserted it and failed", (t) => {
      const { store, counts, preparer, row } = setUp(t);
      const second = callOperations("c2");
      inTransaction(store, () => {
        store.savepoint();
        apply(prepare(call.begin({ input: "same" }), preparer), store);
        store.rollBackSavepoint();
        store.savepoint();
        apply(prepare(second.begin({ input: "same" }), preparer), store);
        store.release();
      });
      assert.deepEqual(counts(), { sessions: 1, calls: 1, payloads: 1 });
      assert.deepEqual([row(), row(second).status], [undefined, "started"]);
    });

    test("answers an identical replay of each capture operation alike, with no new row", async (t) => {
      const { send, counts } = setUp(t);
      const [other, refused] = [callOperations("c2"), callOperations("c3")];
      for (const operation of [
        call.begin({ call: { requiresStreams: true, model: "cut \ud83d" } }),
        call.streams({ ...SPOOLS, shown: { stdout: "short" } }),
        call.resultBefore({ fullOutputPath: "/full" }),
        call.resultText(),
        call.stage(),
        call.update({ result: textResult("final") }),
        other.begin(),
        other.passthrough(SPOOLS),
        refused.begin(),
        refused.finish({ requirePreResult: false }),
      ]) {
        const first = [await send(operation), counts()];
        const later = "capturedAtMs" in operation ? { capturedAtMs: 9999 } : {};
        assert.deepEqual([await send({ ...operation, ...later }), counts()], first, operation.operation);
      }
    });

    test("gives the call's reference for begin_call and result_text alone", async (t) => {
      const [begun, before, text, finished] = await setUp(t).send(...wholeCall("c1"));
      assert.match(begun.archiveRef, /^yr_[0-9a-f]{32}$/);
      assert.deepEqual([before, text, finished], [{}, begun, {}]);
    });

    test("refuses a repeat with one changed byte or field as a conflict", async (t) => {
      const { send, refuses, files } = setUp(t);
      await send(call.begin(), call.streams(SPOOLS), call.resultBefore(), call.resultText(), call.stage());
      const metadata = {
        toolName: "x",
        provider: "x",
        model: "x",
        workingDirectory: "/x",
        startedAtMs: 2,
        requiresStreams: true,
      };
      for (const [field, value] of Object.entries(metadata)) {
        await refuses(call.begin({ call: { [field]: value } }), new RegExp(`conflict.*metadata \\(${field}`));
      }
      await refuses(call.begin({ inputBefore: 1 }), /conflict.*input\/before/);
      await refuses(call.begin({ inputAfter: 1 }), /conflict.*input\/after/);
      await refuses(call.resultBefore({ result: 1 }), /conflict.*result\/before/);
      await refuses(call.resultText({ text: "texT\n" }), /conflict.*result_text/);
      await refuses(call.resultText({ sourceCompleteness: "unknown" }), /conflict.*result_text/);
      await refuses(call.stage({ result: 1 }), /conflict.*result\/after/);
      await refuses(call.stage({ isError: true }), /conflict.*isError/);
      await refuses(call.streams({ ...SPOOLS, shown: { stderr: "" } }), /conflict.*stderr\/after/);
      files.set("/out", "ouT");
      await refuses(call.passthrough(SPOOLS), /conflict.*stdout\/before/);
    });

    test("refuses a repeated finish with any changed field", async (t) => {
      const { send, refuses } = setUp(t);
      await send(call.begin(), call.resultBefore(), call.finish());
      for (const change of [{ result: 1 }, { isError: true }, { finishedAtMs: 7 }]) {
        await refuses(call.finish(change), /conflict/);
        await refuses(call.update(change), /conflict/);
      }
      await refuses(call.finish({ requirePreResult: false }), /conflict.*executed/);
      await refuses(call.stage(), /already finished/);
    });

    test("refuses a replay whose fullOutputPath changed after an unacknowledged commit", async (t) => {
      const { send, refuses, files } = setUp(t);
      await send(call.begin(), call.resultBefore({ fullOutputPath: "/full" }));
      await refuses(call.resultBefore({ fullOutputPath: "/out" }), /conflict.*source_output/);
      await refuses(call.resultBefore(), /conflict.*source_output/);
      files.set("/full", "all of it, and more");
      await refuses(call.resultBefore({ fullOutputPath: "/full" }), /conflict.*source_output/);
    });

    test("lets only begin_call create a session or a call", async (t) => {
      const { refuses, counts } = setUp(t);
      for (const form of [
        call.resultBefore,
        call.resultText,
        call.stage,
        call.update,
        call.finish,
        call.streams,
      ]) {
        await refuses(form(SPOOLS), /not in the archive/);
      }
      assert.equal(counts().sessions, 0);
    });

    test("lets no finish pass the result or the stream capture of its call", async (t) => {
      const { send, refuses, row } = setUp(t);
      await send(call.begin({ call: { requiresStreams: true } }));
      for (const form of [call.stage, call.update, call.finish]) await refuses(form(), /no result\/before/);
      await send(call.resultBefore());
      for (const form of [call.stage, call.update, call.finish]) await refuses(form(), /no stdout\/before/);
      await send(call.passthrough(SPOOLS));
      await refuses(call.update(), /no result\/after/);
      await send(call.stage({ isError: true }));
      assert.partialDeepStrictEqual(row(), {
        status: "started",
        isError: true,
        executed: true,
        finishedAtMs: null,
      });
      await send(call.update());
      assert.partialDeepStrictEqual(row(), { status: "finished", isError: false, finishedAtMs: 1001 });
    });

    test("takes the streams of a command that outlives its call", async (t) => {
      const { send, store, row } = setUp(t);
      await send(call.begin(), call.resultBefore(), call.finish(), call.passthrough(SPOOLS));
      const { id } = row();
      assert.equal(inTransaction(store, () => store.snapshotsOf(id)).length, 8);
    });

    test("finishes a call whose streams are past the payload limit", async (t) => {
      const { send, row } = setUp(t);
      await send(call.begin({ call: { requiresStreams: true } }));
      const huge = call.passthrough({ ...SPOOLS, stdout: spool("/out", 2 ** 30 + 1) });
      assert.deepEqual(await send(huge, huge), [{ streamsSkipped: true }, { streamsSkipped: true }]);
      await send(call.resultBefore(), call.finish());
      assert.partialDeepStrictEqual(row(), { status: "finished", requiresStreams: false });
    });

    test("drops a replaced result's payload, unless another snapshot has it", async (t) => {
      const { send, counts } = setUp(t);
      const other = callOperations("c2");
      await send(call.begin(), call.resultBefore(), call.stage({ result: "staged" }), call.update());
      assert.equal(counts().payloads, 2);
      await send(other.begin(), other.resultBefore(), other.stage(), other.update({ result: "final" }));
      assert.equal(counts().payloads, 5);
    });

    test("keeps the first start time that a session is given", async (t) => {
      const { send, sessionStart } = setUp(t);
      for (const startedAtMs of [undefined, 5, 6, null])
        await send(call.begin({ session: { ...SESSION, startedAtMs } }));
      assert.equal(sessionStart(), 5);
    });

    test("prunes finished calls in slices, counts them exactly, and keeps shared payloads", async (t) => {
      const { send, store, counts } = setUp(t);
      const old = Array.from({ length: 230 }, (_, n) => wholeCall(`old${n}`, { output: "shared", atMs: n }));
      await send(
        ...old.flat(),
        call.begin({ call: { startedAtMs: 0 } }),
        ...wholeCall("new", { output: "shared", atMs: 499 }),
      );
      const seen = new Set();
      const receipt = drive(maintain({ operation: "prune_before", beforeMs: 500 }, store), () =>
        seen.add(counts().calls),
      );
      assert.deepEqual(receipt, { deletedCalls: 230 });
      assert.deepEqual([...seen], [32, 2]);
      assert.deepEqual(counts(), { sessions: 1, calls: 2, payloads: 4 });
    });

    test("expires interrupted calls too, by when they started", async (t) => {
      const { send, store, row } = setUp(t);
      const [running, long] = [callOperations("running", 9 * DAY_MS), callOperations("long")];
      await send(call.begin(), ...wholeCall("done"), running.begin(), long.begin());
      await send(long.finish({ requirePreResult: false, finishedAtMs: 9 * DAY_MS }));
      assert.deepEqual(drive(expire(2, 10 * DAY_MS, store)), { deletedCalls: 2 });
      assert.deepEqual([row(), row(running).status, row(long).status], [undefined, "started", "finished"]);
    });

    test("forgets the named calls alone, and takes a replay", async (t) => {
      const { send, store, counts } = setUp(t);
      const [{ archiveRef }] = await send(...wholeCall("secret"), call.begin());
      const forget = { operation: "forget", archiveRefs: [archiveRef] };
      assert.deepEqual(
        [drive(maintain(forget, store)), drive(maintain(forget, store))],
        [{ deletedCalls: 1 }, { deletedCalls: 0 }],
      );
      assert.deepEqual(counts(), { sessions: 1, calls: 1, payloads: 1 });
    });
  });
}

test("prune is the only operation whose outcome is unknown on disconnect", () => {
  const captures = Object.values(call)
    .filter((form) => typeof form === "function")
    .map((form) => form().operation);
  assert.equal(captures.length, 8);
  for (const operation of [...captures, "forget"]) assert.equal(replayPolicyOf({ operation }), "SafeReplay");
  assert.equal(replayPolicyOf({ operation: "prune_before" }), "UnknownOnDisconnect");
});
