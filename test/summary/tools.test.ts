import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { gunzipSync } from "node:zlib";
import { BUILT_IN_ONLY } from "../../src/domain/rules/rule-set.ts";
import { outcomeOf, planCommand } from "../../src/domain/shell/plan.ts";
import { needsShared, SHARED } from "../support/sandbox.ts";
import { assertShows, CAP, rows, shorten } from "./support.ts";

const load = (path) =>
  gunzipSync(readFileSync(path))
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Real tools run on small projects with planted faults. The facts are what the faults were planted with. */
const RUNS = load(join(import.meta.dirname, "fixtures/tool-runs.jsonl.gz"));

function asPlanned({ command, output, exitCode }) {
  const plan = planCommand(command, { rules: BUILT_IN_ONLY, pruning: { enabled: true, exclude: [] } });
  const outcome = outcomeOf(plan, { exitCode, isError: exitCode !== 0 });
  return stripVTControlCharacters(shorten(output, plan.treatment, { outcome }) ?? output);
}

for (const run of RUNS) {
  test(`${run.id}: the planted facts are shown, with the plan and without`, () => {
    assertShows(asPlanned(run), ...run.facts);
    assertShows(shorten(run.output, CAP, { outcome: "unknown" }) ?? run.output, ...run.facts);
  });
}

test("a run is found in the middle of a megabyte of logs", () => {
  const logs = rows(8000, (n) => `2027-01-02T10:00:00Z INFO request ${n} served in ${n % 70}ms`);
  for (const run of RUNS.filter(({ id }) => !id.endsWith("-many") && id !== "valgrind")) {
    assertShows(shorten(logs + run.output + logs, CAP, { outcome: "failure" }), ...run.facts.slice(0, 2));
  }
});

test("the shared planted faults keep 99% of their facts in 2,000 bytes on average", needsShared, () => {
  const calls = load(join(SHARED, "corpus/planted-faults.jsonl.gz")).map((call) => ({
    ...call,
    text: asPlanned(call),
  }));
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const judged = calls.filter(({ facts }) => facts.length > 0);
  assert.ok(
    mean(judged.map(({ facts, text }) => mean(facts.map((fact) => Number(text.includes(fact)))))) >= 0.99,
  );
  assert.ok(mean(calls.map(({ text }) => Buffer.byteLength(text))) <= 2000);
});
