// `yarp hook claude-code` against an empty Node process, with the broker running. Needs a build.
import { spawnSync } from "node:child_process";
import { sandbox, YARP } from "../test/support/sandbox.ts";

const ROUNDS = Number(process.argv[2] ?? 30);
const box = sandbox();
const lines = (count, round) =>
  Array.from({ length: count }, (_, at) => `test module_${round}::case_${at} ... ok`).join("\n");
const bash = (command, stdout, more) => ({
  tool_name: "Bash",
  tool_input: { command },
  tool_response: { stdout, stderr: "", interrupted: false, ...more },
});

function saved(text) {
  const persistedOutputPath = box.write("saved.txt", text);
  return bash("cargo test", text.slice(0, 30_000), { persistedOutputPath, persistedOutputSize: text.length });
}

const CASES = {
  "small Bash": (round) => bash("git status --short", ` M src/file_${round}.ts`),
  "Read, 16 KB": (round) => ({
    tool_name: "Read",
    tool_input: {},
    tool_response: { file: { content: lines(500, round) } },
  }),
  "Bash, 16 KB, shortened": (round) => bash("cargo test", lines(500, round)),
  "Bash, 1 MB, shortened": (round) => saved(lines(30_000, round)),
};

function milliseconds(args, input) {
  const start = performance.now();
  const { status, stdout } = spawnSync(process.execPath, args, { env: box.env, input, encoding: "utf8" });
  if (status !== 0 || stdout.includes("systemMessage")) throw new Error(`the hook failed: ${stdout}`);
  return performance.now() - start;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const empty = box.write("empty.cjs", "");
try {
  const rows = Object.entries(CASES).map(([name, fieldsFor]) => {
    const times = Array.from({ length: ROUNDS }, (_, round) => {
      const event = {
        hook_event_name: "PostToolUse",
        session_id: name,
        tool_use_id: `${round}`,
        ...fieldsFor(round),
      };
      return [milliseconds([YARP, "hook", "claude-code"], JSON.stringify(event)), milliseconds([empty])];
    });
    const [hook, node] = [0, 1].map((at) => median(times.map((pair) => pair[at])));
    return [
      name,
      { "hook ms": +hook.toFixed(1), "empty Node ms": +node.toFixed(1), ratio: +(hook / node).toFixed(2) },
    ];
  });
  console.table(Object.fromEntries(rows));
} finally {
  await box.dispose();
}
