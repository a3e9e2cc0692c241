import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { failure, fakeSession, LONG, printed, shell } from "./fakes.ts";

const never = new Promise(() => {});
const only = (name, answer) => (operation) => (operation.operation === name ? answer : undefined);

test("the tool waits for the first acknowledgement, with a deadline of two seconds", async (t) => {
  const fake = fakeSession(t);
  fake.answer = () => never;
  assert.equal(await Promise.race([fake.session.begin(shell("ls")), nextTurn("waiting")]), "waiting");
  assert.equal(fake.sent[0].deadlineMs, 2000);
});

test("a result that stays as it is waits for no write", async (t) => {
  const fake = fakeSession(t);
  const call = await fake.session.begin(shell("echo hi"));
  fake.answer = () => never;
  assert.equal(await call.result(printed("hi\n")), undefined);
  assert.equal(await call.finish(), undefined);
  assert.deepEqual(fake.operations(), ["begin_call", "result_before", "finish_call"]);
  assert.deepEqual(fake.sent[1].result, fake.sent[2].result);
});

test("nothing is shortened before its source has committed", async (t) => {
  const fake = fakeSession(t);
  const commit = Promise.withResolvers();
  fake.answer = only("result_text", commit.promise);
  const result = (await fake.session.begin(shell("seq 3000"))).result(printed(LONG));
  assert.equal(await Promise.race([result, nextTurn("waiting")]), "waiting");
  commit.resolve();
  assert.match(await result, /ref=yr_/);
  assert.equal(fake.sent[1].text, LONG);
});

test("whichever writes fail, the model gets the original or a committed source's summary, and one warning", async (t) => {
  const cause = fc.option(fc.constantFrom("rejected", "deadline", "unavailable"), {
    freq: 2,
    nil: undefined,
  });
  const property = fc.asyncProperty(
    fc.array(cause, { minLength: 6, maxLength: 6 }),
    fc.boolean(),
    async (causes, hasFile) => {
      const fake = fakeSession(t);
      const fullOutputPath = hasFile ? fake.box.write("full.log", LONG) : undefined;
      const committed = [];
      fake.answer = (operation) => {
        const failed = causes[fake.sent.length - 1];
        if (!failed) committed.push(operation);
        return failed && failure(failed);
      };
      const call = await fake.session.begin(shell("seq 3000"));
      const shortened = await call.result(printed(LONG, { fullOutputPath }));
      const seen = (await call.finish()) ?? shortened ?? LONG;
      const hasSource = committed.some((operation) => operation.text === LONG || operation.fullOutputPath);
      assert.ok(seen === LONG || hasSource);
      await nextTurn();
      assert.ok(seen === LONG ? fake.warnings.length === 1 : fake.warnings.length <= 1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test("field report: after a failed first capture, calls run at once with one warning, and archiving resumes", async (t) => {
  const fake = fakeSession(t);
  const attemptsAt = [];
  fake.answer = () => (attemptsAt.push(fake.now / 1000), failure("deadline"));
  for (; fake.now < 180_000; fake.now += 1000) {
    assert.equal(await fake.session.record(shell("seq 3000"), printed(LONG)), undefined);
  }
  assert.deepEqual(attemptsAt, [0, 4, 12, 28, 60, 120]);
  fake.answer = () => undefined;
  assert.match(await fake.session.record(shell("seq 3000"), printed(LONG)), /ref=yr_/);
  assert.equal(fake.warnings.length, 1);
});

test("a call whose first capture failed is not wrapped", async (t) => {
  const fake = fakeSession(t, { toml: '[pruning]\nwrap = "always"' });
  const call = shell("cargo test", {
    rewriting: { hostKeepsOutput: true, inputFor: (command) => ({ command }) },
  });
  assert.match((await fake.session.begin(call)).wrapper, /yarp'? run .* -- cargo test$/);
  fake.answer = () => failure("unavailable");
  assert.equal((await fake.session.begin(call)).wrapper, undefined);
});

test('on_failure = "block" refuses a call that cannot be archived, and tries again for the next', async (t) => {
  const fake = fakeSession(t, { toml: '[archive]\non_failure = "block"' });
  fake.answer = () => failure("unavailable");
  assert.match((await fake.session.begin(shell("ls"))).refusal, /not run.*the archive is unavailable/);
  fake.answer = () => undefined;
  assert.equal((await fake.session.begin(shell("ls"))).refusal, undefined);
});

test("a version mismatch ends capture for the session", async (t) => {
  const fake = fakeSession(t);
  fake.answer = () => failure("version-mismatch");
  await fake.session.begin(shell("ls"));
  fake.answer = () => undefined;
  fake.now += 3600_000;
  assert.equal(await fake.session.record(shell("seq 3000"), printed(LONG)), undefined);
  assert.equal(fake.sent.length, 1);
  assert.match(fake.warnings.join("\n"), /^[^\n]*off for this session[^\n]*version-mismatch$/);
});

test("with the archive off, nothing is sent or shortened", async (t) => {
  const fake = fakeSession(t, { toml: "[archive]\nenabled = false" });
  assert.equal(await fake.session.record(shell("seq 3000"), printed(LONG)), undefined);
  assert.deepEqual([fake.sent, fake.warnings], [[], []]);
});

test("an exact or nested call is archived and left whole", async (t) => {
  const fake = fakeSession(t);
  for (const more of [{ use: { kind: "exact" } }, { nested: true }]) {
    assert.equal(await fake.session.record(shell("seq 3000", more), printed(LONG)), undefined);
    assert.equal(fake.sent.at(-1).result.content[0].text, LONG);
  }
});

test("a full-output file that is gone, refused or too large gives way to the host's text, marked incomplete", async (t) => {
  const answers = {
    gone: undefined,
    refused: failure("rejected"),
    skipped: { ok: true, fullOutputSkipped: true },
  };
  for (const [name, answer] of Object.entries(answers)) {
    const fake = fakeSession(t);
    const fullOutputPath =
      name === "gone" ? `${fake.box.home}/gone` : fake.box.write("full.log", `first\n${LONG}`);
    fake.answer = (operation) => (operation.fullOutputPath ? answer : undefined);
    const text = await fake.session.record(
      shell("make"),
      printed(LONG, { fullOutputPath, completeness: "incomplete" }),
    );
    assert.match(text, /result_text/, name);
    assert.doesNotMatch(text, /^first$/m, name);
    assert.equal(fake.sent.find((operation) => operation.text).sourceCompleteness, "incomplete", name);
  }
});

test("field report: an output past the payload limit is not even read", async (t) => {
  const fake = fakeSession(t, { files: { size: () => 405e9, chunks: assert.fail } });
  const output = printed(LONG, { fullOutputPath: "/huge", completeness: "incomplete" });
  assert.match(await fake.session.record(shell("yes"), output), /incomplete/);
  assert.ok(fake.sent.every(({ fullOutputPath }) => fullOutputPath === undefined));
});

test("a fault while summarising ends in the original result, a finished call and one warning", async (t) => {
  const chunks = () => ({
    [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error("bad sector")) }),
  });
  const fake = fakeSession(t, { files: { size: () => 10, chunks } });
  for (const id of ["a", "b"]) {
    assert.equal(
      await fake.session.record(shell("make", { id }), printed(LONG, { fullOutputPath: "/f" })),
      undefined,
    );
  }
  assert.equal(fake.sent.at(-1).operation, "finish_call");
  assert.deepEqual(fake.warnings, ["a result was left as it is: bad sector"]);
});

test("the host gets turns while a large file is summarised", async (t) => {
  const fake = fakeSession(t);
  const fullOutputPath = fake.box.write("full.log", LONG.repeat(200));
  let turns = 0;
  const recorded = fake.session.record(shell("make"), printed(LONG, { fullOutputPath }));
  while ((await Promise.race([recorded, nextTurn("turn")])) === "turn") turns++;
  assert.ok(turns >= 8, `${turns} turns`);
});

test("a shortened result waits for its source alone", async (t) => {
  const fake = fakeSession(t);
  const call = await fake.session.begin(shell("seq 3000"));
  fake.answer = ({ operation }) => (operation === "result_text" ? undefined : never);
  assert.match(await call.result(printed(LONG)), /ref=yr_/);
  assert.equal(await call.finish(), undefined);
});

test("a later failure does not bring back an original that later hooks never saw", async (t) => {
  const fake = fakeSession(t);
  fake.answer = only("stage_result", failure("rejected"));
  const call = await fake.session.begin(shell("seq 3000"));
  const final = printed(await call.result(printed(LONG)));
  call.stage(final);
  await nextTurn();
  assert.equal(await call.finish(final), undefined);
  assert.equal(fake.warnings.length, 1);
});

test("the host's file is used only if the handed text begins or ends it", async (t) => {
  const fake = fakeSession(t);
  const fullOutputPath = fake.box.write(
    "full.log",
    Buffer.from(`\n\nfirst\n${LONG}\xff\xfflast\n`, "latin1"),
  );
  const sourceFor = async (...excerpts) =>
    /source_output|result_text/.exec(
      await fake.session.record(shell("make"), printed(LONG, { fullOutputPath, excerpts })),
    )[0];
  const end = `${LONG}\ufffd\ufffdlast`;
  for (const excerpts of [[end], [`${end}\n`], ["first\n1"], ["first", "last"]])
    assert.equal(await sourceFor(...excerpts), "source_output");
  for (const excerpts of [[], [""], [" "], [LONG], [end.replace("777", "***")], ["*****", "last"]])
    assert.equal(await sourceFor(...excerpts), "result_text");
});

test("a staged result is updated, not finished twice", async (t) => {
  const fake = fakeSession(t);
  const call = await fake.session.begin(shell("echo hi"));
  await call.result(printed("hi\n"));
  call.stage(printed("hi\n"));
  await call.finish(printed("changed"));
  assert.deepEqual(fake.operations().slice(2), ["stage_result", "update_final_result"]);
  assert.equal(fake.sent.at(-1).result.content[0].text, "changed");
});

test("an input that becomes an excluded one after it began has no output stored", async (t) => {
  const fake = fakeSession(t, { toml: '[archive]\nexclude = ["psql"]' });
  const call = await fake.session.begin(shell("db-shell"));
  assert.equal(await call.result(printed(`secret\n${LONG}`), shell("psql -c 'select 1'")), undefined);
  await call.finish();
  assert.equal(fake.sent.at(-1).operation, "finish_call");
  assert.doesNotMatch(JSON.stringify(fake.sent), /secret|psql/);
});

test("closing ends on time even if the writer never does", async (t) => {
  const fake = fakeSession(t);
  fake.answer = () => never;
  const closed = fake.session.close();
  assert.equal(await Promise.race([closed, nextTurn("waiting")]), "waiting");
  fake.expire();
  await closed;
});
