import assert from "node:assert/strict";
import { test } from "node:test";
import { parseArguments, wholeNumber } from "../../src/commands/support/arguments.ts";

const command = {
  operands: [1, 3],
  flags: {
    context: { type: "string", short: "C" },
    regexp: { type: "string", short: "e", multiple: true },
    ignore: { type: "boolean", short: "i" },
    fixed: { type: "boolean", short: "F" },
  },
};

test("short flags join, values attach, and a value may begin with a dash", () => {
  assert.deepEqual(parseArguments(command, ["a", "-iF", "-C3", "-e", "--x", "--regexp=y", "--", "-b"]), {
    flags: { ignore: true, fixed: true, context: "3", regexp: ["--x", "y"] },
    operands: ["a", "-b"],
  });
});

test("with flagsFirst, what follows the first operand is left alone", () => {
  assert.deepEqual(parseArguments({ ...command, flagsFirst: true }, ["-i", "ls", "--help", "--"]), {
    flags: { ignore: true },
    operands: ["ls", "--help", "--"],
  });
});

test("each mistake is named", () => {
  for (const [argv, message] of [
    [["a", "--constructor"], "unknown option --constructor"],
    [["a", "-C"], "-C needs a value"],
    [["a", "--fixed=1"], "--fixed takes no value"],
    [["a", "-C1", "-C2"], "-C is given twice with different values"],
    [[], "an argument is missing"],
    [["a", "b", "c", "d"], "unexpected argument 'd'"],
  ]) {
    assert.throws(() => parseArguments(command, argv), { kind: "usage", message });
  }
  assert.throws(() => wholeNumber("-C", "07", 0, 50), /from 0 to 50, not '07'/);
});
