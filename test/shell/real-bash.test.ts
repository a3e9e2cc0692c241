// What the planner claims about shell text, held against bash itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { BUILT_IN_ONLY } from "../../src/domain/rules/rule-set.ts";
import { quote, quoteWords } from "../../src/domain/shell/quote.ts";
import { parseShell } from "../../src/domain/shell/syntax.ts";
import { wrapperText } from "../../src/domain/shell/wrapper.ts";
import { sandbox } from "../support/sandbox.ts";
import { eachInBash, plan, SEED } from "./support.ts";

const SCALE = Number(process.env.YARP_FUZZ ?? 1);
const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: count * SCALE });
const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((list) => list.join(""));
const printWords = (name) => `${name}() { printf '%s\\2' ${name} "$@"; }`;
const hostileWord = fc.oneof(
  joined(
    [
      "'",
      '"',
      "\\",
      "$",
      "`",
      " ",
      "\n",
      "\r",
      "\t",
      "*",
      "~",
      "!",
      "#",
      "{a,b}",
      "=",
      "-",
      "a",
      "é",
      "😀",
      "$(x)",
      ";",
    ],
    8,
  ),
  fc.string({ unit: "grapheme" }),
);

test("a quoted word reaches the program as it was", async () => {
  const lists = await sample(fc.array(hostileWord, { maxLength: 5 }), 500);
  for (const write of [quoteWords, (words) => words.map(quote).join(" ")]) {
    const texts = lists.map((words) => write(["show", ...words]));
    const printed = eachInBash(texts, 'eval "$text"', { setUp: printWords("show") });
    assert.deepEqual(
      printed.map((line) => line.split("\x02").slice(1, -1)),
      lists,
    );
  }
  assert.equal(quoteWords(["A=1", "B=2", "time"]), "'A=1' B=2 time");
});

test("whatever is on the allowlist is valid to bash -n", async () => {
  const originals = [
    "cd app && cargo test 2>&1 | tail -20",
    `A=1 B="x y" grep -rn 'a|b' src/*.ts > out; ls ~/"$HOME"`,
    "(cd a; make) || { echo ${b} $'\\n'; exit 1; }",
    "time pytest -k a\\ b <in 2>>log |& cat # (note)\nls [ab]?",
  ];
  const pieces = [
    ...`()(){}<>|&;'"\\$#!=[]*\` \n`.split(""),
    "",
    "2>",
    "&&",
    "\\\n",
    "if ",
    "done",
    " } ",
    "=(",
    "@(",
    "<<",
    "time ",
    " in ",
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...pieces)), {
    minLength: 1,
    maxLength: 3,
  });
  const mutant = fc
    .tuple(fc.constantFrom(...originals), edits)
    .map(([original, list]) =>
      list.reduce(
        (text, [at, cut, piece]) =>
          text.slice(0, at % text.length) + piece + text.slice((at % text.length) + cut),
        original,
      ),
    );
  const texts = [
    ...originals,
    "e(cho x",
    "ls > 2>&1",
    ...(await sample(fc.oneof(mutant, joined([...pieces, "a", "b "], 8)), 1500)),
  ];
  const accepted = [...new Set(texts)].filter((text) => parseShell(text).tree);
  assert.deepEqual(accepted.slice(0, originals.length), originals);
  assert.ok(accepted.length > 200);
  const complaints = eachInBash(accepted, 'bash -n -c -- "$text" 2>&1');
  assert.deepEqual(
    accepted.filter((_, at) => complaints[at] !== ""),
    [],
  );
});

test("a wrapper hands yarp run the very words that bash would have run", async (t) => {
  const box = sandbox(t);
  box.write("project/a b.rs", "");
  const pieces = [..."  '\"\\*?~#=a-;\n\r\té".split(""), "$'\\t'", "\\\n", "'$a'", "{a,b}", "[a]", "$", "!"];
  const cases = (
    await sample(fc.tuple(joined([" ", "\n", "\u00a0"], 1), joined(pieces, 7), hostileWord), 1500)
  )
    .map(([before, rest, id]) => ({ command: `${before}cargo test ${rest}`, id }))
    .map((one) => ({
      ...one,
      wrapper: wrapperText(one.command, plan(one.command), BUILT_IN_ONLY, {
        agent: "a",
        account: "b",
        session: "c",
        call: one.id,
      }),
    }))
    .filter(({ wrapper }) => wrapper !== undefined);
  assert.ok(cases.length > 200);
  const wordsOf = (key) =>
    eachInBash(
      cases.map((one) => one[key]),
      'eval "$text"',
      { setUp: `${printWords("cargo")}\n${printWords("yarp")}`, cwd: box.project },
    ).map((line) => line.split("\x02"));
  const [direct, wrapped] = [wordsOf("command"), wordsOf("wrapper")];
  for (const [at, { id, command }] of cases.entries()) {
    assert.deepEqual(
      wrapped[at].slice(14),
      ["--archive-call", id, "--", ...direct[at]],
      JSON.stringify(command),
    );
  }
});

test("where exit 0 is taken as proof, no command that ran has failed", async () => {
  const { list } = fc.letrec((tie) => ({
    command: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(
        "pytest 0",
        "pytest 1",
        "pytest 1 >/dev/null 2>&1",
        "true",
        "false",
        "cat",
        "set -o pipefail",
        "set +o pipefail",
        "exit 0",
      ),
      tie("list").map((inner) => `( ${inner} )`),
      tie("list").map((inner) => `{ ${inner}; }`),
    ),
    list: fc
      .array(fc.tuple(fc.constantFrom(" && ", " && ", " || ", "; ", " | "), tie("command")), {
        minLength: 1,
        maxLength: 4,
      })
      .map((items) => items.flat().slice(1).join("")),
  }));
  const proven = (await sample(list, 1500)).filter(
    (text) => text.includes("pytest 1") && plan(text).exitProvesOutcome,
  );
  assert.ok(proven.length > 50);
  const reports = eachInBash(proven, '(eval "$text") 3>&1 >/dev/null; printf "exit $?"', {
    setUp: 'pytest() { [ "$1" = 0 ] || printf failed >&3; return "$1"; }',
  });
  assert.deepEqual(
    proven.filter((_, at) => reports[at].endsWith("failedexit 0")),
    [],
  );
});
