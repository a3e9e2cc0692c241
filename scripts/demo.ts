// Shortens a real failing test run in a temporary archive, then recovers a line that was left out.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { styleText } from "node:util";
import { quoteWords } from "../src/domain/shell/quote.ts";

const PROJECT = {
  "package.json": '{ "type": "module" }\n',
  "shipping.js": `// Orders of 250 or more ship free.
export const shipping = (total) => (total > 250 ? 0 : 5);
`,
  "shipping.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { shipping } from "./shipping.js";

for (let total = 1; total <= 400; total += 1) {
  const fee = total < 250 ? 5 : 0;
  test(\`an order of \${total} ships for \${fee}\`, () => assert.equal(shipping(total), fee));
}
`,
};
const TESTS = ["node", "--test", "--test-reporter=spec"];

const home = mkdtempSync(join(tmpdir(), "yarp-demo-"));
const project = join(home, "shop");
const env = {
  HOME: home,
  TMPDIR: home,
  XDG_RUNTIME_DIR: home,
  PATH: [join(import.meta.dirname, "../dist/bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
};

function output([program = "", ...args]: readonly string[], expectedStatus: number): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: project, env, encoding: "utf8" });
  if (status !== expectedStatus) throw error ?? new Error(`${program} exited with ${status}: ${stderr}`);
  return stdout + stderr;
}

function show(argv: readonly string[], expectedStatus: number): string {
  const text = output(argv, expectedStatus);
  console.log(`\n${styleText("cyan", `$ ${quoteWords(argv)}`)}\n${text.trimEnd()}\n`);
  return text;
}

const say = (text: string): void => console.log(styleText("bold", text));
const sizeOf = (text: string): string =>
  `${text.trimEnd().split("\n").length} lines, ${Buffer.byteLength(text).toLocaleString("en-US")} bytes`;

try {
  mkdirSync(project);
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(project, name), text);

  say(`One of 400 tests fails. The test runner prints ${sizeOf(output(TESTS, 1))}. Through YARP:`);
  const shown = show(["yarp", "run", "--", ...TESTS], 1);
  const ref = /ref=(yr_[0-9a-f]{32})/.exec(shown)?.[1];
  if (ref === undefined) throw new Error("the output was not shortened");

  say(
    `That is ${sizeOf(shown)}, with the same exit code. The rest is archived, and comes back by its reference:`,
  );
  show(["yarp", "search", ref, "order of 137 ", "-C0"], 0);
  say("The archive was a temporary one. To use YARP with your agent, see `yarp install --help`.");
} finally {
  // Left alone, the broker would stay for another minute.
  spawnSync("yarp", ["archive", "broker", "--stop"], { env });
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
