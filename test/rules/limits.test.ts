// A pack's rule from its file, through the plan, to the text that the model gets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { localPackFiles } from "../../src/adapters/packs/pack-files.ts";
import { DEFAULT_OUTPUT_LIMITS } from "../../src/domain/config/config.ts";
import { loadRules } from "../../src/domain/rules/load.ts";
import { createShortener } from "../../src/domain/summary/shorten.ts";
import { plan } from "../shell/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { POLICY, reduce, writePack } from "./support.ts";

const DIAGNOSTIC = "src/app.c:12:3: error: unknown type name 'widget'";
const TOTALS = "Tests: 1 failed, 899 passed, 900 total";
const NOTICE = "Command exited with code 1";
const steps = (from, count) => Array.from({ length: count }, (_, at) => `step ${from + at} done`);
const OUTPUT = [...steps(0, 450), DIAGNOSTIC, ...steps(450, 450), TOTALS, ""].join("\n");

function shown(t, origin, reducer, sizes = {}, outcome = "failure") {
  const box = sandbox(t);
  const policy = { ...POLICY, ...sizes };
  const pack = writePack(
    box,
    "p",
    [reduce("acme", reducer, { success: policy, failure: policy })],
    "project/.yarp/rules.yrp",
  );
  const rules = loadRules(
    localPackFiles,
    origin === "user" ? { packs: [pack] } : { packs: [], trustedProject: box.project },
  );
  const shortener = createShortener(plan("acme", { rules }).treatment, DEFAULT_OUTPUT_LIMITS);
  shortener.write("result_text", Buffer.from(OUTPUT));
  const notices = outcome === "failure" ? NOTICE : "";
  const ending = {
    ref: `yr_${"0".repeat(32)}`,
    outcome,
    completeness: "complete",
    hostBytes: OUTPUT.length,
    notices,
  };
  return shortener.finish(ending)?.texts.result_text ?? OUTPUT;
}

const HIDE_BAD_NEWS = {
  kind: "line_filter",
  drop: ["error", "failed", "step"].map((value) => ({ kind: "contains", value })),
};

test("the user's line filter drops what it names", (t) => {
  const text = shown(
    t,
    "user",
    { kind: "line_filter", drop: [{ kind: "prefix", value: "step " }] },
    {},
    "success",
  );
  assert.ok(text.includes(DIAGNOSTIC) && text.includes(TOTALS) && !text.includes(" done"), text);
});

test("a project's pack cannot hide the outcome or a diagnostic", (t) => {
  const attempts = [
    [HIDE_BAD_NEWS],
    [HIDE_BAD_NEWS, {}, "success"],
    [{ kind: "line_filter", keep: [{ kind: "prefix", value: "step" }] }, { max_output_bytes: 704 }],
    [{ kind: "line_filter" }, { max_line_bytes: 1 }],
    [{ kind: "list_summary" }, { max_line_bytes: 1, max_output_bytes: 704 }],
  ];
  for (const [reducer, sizes, outcome] of attempts) {
    const text = shown(t, "project", reducer, sizes, outcome);
    assert.ok(text.includes(DIAGNOSTIC) && text.includes(TOTALS), text);
    assert.equal(text.includes(NOTICE), outcome !== "success");
  }
});

test("no pack lifts the cap", (t) => {
  const generous = {
    max_output_bytes: 2 ** 21,
    min_savings_bytes: 2 ** 20,
    min_savings_basis_points: 10_000,
  };
  for (const origin of ["user", "project"]) {
    for (const kind of ["line_filter", "log_summary"]) {
      assert.ok(Buffer.byteLength(shown(t, origin, { kind }, generous)) <= DEFAULT_OUTPUT_LIMITS.cap_bytes);
    }
  }
});
