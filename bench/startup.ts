// Every per-call command as a process, against an empty Node process.
// usage: node bench/startup.ts [ROUNDS] [PATTERN OF ROW NAMES]
import { encodeFrame } from "../src/domain/broker/frames.ts";
import { reduce, writePack } from "../test/rules/support.ts";
import { sandbox, YARP } from "../test/support/sandbox.ts";
import { againstFirst, logLines, medianTimes, printTable, timeProcess } from "./support.ts";

const [rounds = "21", only = ""] = process.argv.slice(2);
const PIPELINE = "cd app && FORCE_COLOR=0 timeout 60 pnpm exec vitest run src/*.test.ts 2>&1 | tail -50";
const SHORTENED = /ref=yr_/;

const box = sandbox();
const empty = box.write("empty.cjs", "");
const emptyNode = () => timeProcess(box, [process.execPath, empty]);
const yarp = (args, expect, input, home = box) =>
  timeProcess(home, [process.execPath, YARP, ...args], { expect, input });

let serial = 0;
function testRun(count) {
  const name = (at) => `module_${serial}::case_${at}`;
  const lines = Array.from(
    { length: count },
    (_, at) => `test ${name(at)} ... ${at === 70 ? "FAILED" : "ok"}\n`,
  );
  const failure = `---- ${name(70)} stdout ----\nthread 'main' panicked at src/lib.rs:${++serial}:9:\n  left: 1\n`;
  return `${lines.join("")}\n${failure}\ntest result: FAILED. ${count - 1} passed; 1 failed\n`;
}

function hook(tool_name, tool_input, tool_response, expect, home) {
  const call = { session_id: "bench", tool_use_id: `call-${++serial}`, tool_name, tool_input, tool_response };
  const event = JSON.stringify({ hook_event_name: "PostToolUse", ...call });
  return yarp(["hook", "claude-code"], expect, event, home);
}

const bashHook = (command, response, expect, home) =>
  hook("Bash", { command }, { stderr: "", interrupted: false, ...response }, expect, home);
const smallHook = (home) => bashHook("git status --short", { stdout: ` M src/${serial}.ts` }, /^$/, home);
const runLs = (home) => yarp(["run", "--", "ls", "/"], /usr/, undefined, home);

function savedOutput(text) {
  const saved = { persistedOutputPath: box.write("saved.txt", text), persistedOutputSize: text.length };
  return { stdout: text.slice(0, 30_000), ...saved };
}

function reduceRequest(text, archiveRef) {
  const source = { archiveRef, sourceCompleteness: "complete" };
  const outcome = { isError: true, exitCode: 101, preferArchiveSource: false };
  return encodeFrame(
    JSON.stringify({ schemaVersion: 1, command: "cargo test", text, ...outcome, ...source }),
  );
}

function planWithPack(count) {
  const rules = Array.from({ length: count }, (_, at) => reduce(`acme task${at}`));
  const pack = writePack(box, `pack${count}`, rules);
  return () => yarp(["plan", "--json", "--rule-pack", pack, "acme task1"], /"rewrite"/);
}

async function inNewHome(job) {
  const home = sandbox();
  try {
    return job(home);
  } finally {
    await home.dispose();
  }
}

async function compare(title, jobs) {
  const chosen = Object.entries(jobs).filter(([name]) => new RegExp(only).test(name));
  if (chosen.length === 0) return;
  const all = { "empty Node": emptyNode, ...Object.fromEntries(chosen) };
  printTable(title, againstFirst(await medianTimes(Number(rounds), all, { warmUps: 1 })));
}

try {
  const [ref] = /yr_\w+/.exec(box.yarp(["run", "--", "cat", box.write("first.log", logLines(180))]).stdout);
  await compare("With the broker running (target 1.5x)", {
    "search a word": () => yarp(["search", ref, "WARN"], /WARN/),
    "search a pattern": () => yarp(["search", ref, "-i", "warn.*took \\d+"], /WARN/),
    read: () => yarp(["read", ref, "stdout", "10:20"], /worker/),
    plan: () => yarp(["plan", "--json", PIPELINE], /"original"/),
    "plan, pack of 20 rules": planWithPack(20),
    rewrite: () => yarp(["rewrite", "cargo test"], /run/),
    "run -- ls": () => runLs(),
    "run, 16 KB log": () => yarp(["run", "--", "cat", box.write("run.log", logLines(180))], SHORTENED),
    "hook, small Bash": () => smallHook(),
    "hook, 16 KB Read": () =>
      hook("Read", { file_path: "a.log" }, { file: { content: logLines(180) } }, /^$/),
    "hook, 16 KB test run": () => bashHook("cargo test", { stdout: testRun(500) }, SHORTENED),
    "result-reduce, 16 KB": () => yarp(["result-reduce"], SHORTENED, reduceRequest(testRun(500), ref)),
  });
  await compare("Large input", {
    "plan, pack of 1,000 rules": planWithPack(1000),
    "hook, 1 MB test run": () => bashHook("cargo test", savedOutput(testRun(30_000)), SHORTENED),
  });
  await compare("The first call, with no broker running (target 3.5x)", {
    "first run -- ls": async () => (await box.stopBrokers(), runLs()),
    "first run -- ls, new home": () => inNewHome(runLs),
    "first hook, new home": () => inNewHome(smallHook),
  });
} finally {
  await box.dispose();
}
