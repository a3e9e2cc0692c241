import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { bash } from "../support/pi.ts";
import { refIn } from "../support/scripted-model.ts";
import { assertShortened, fakeCargo, numbers, sharedRun, WITH_NEIGHBOURS } from "./support.ts";

const sh = (id, command, more) => ({ id, ...bash(command, more) });
const exec = (id, cmd, more) => ({ id, name: "exec_command", args: { cmd, ...more } });
const CASES = numbers(1, 100).replace(/\d+/g, "test parser::case_$& ... ok");
const STREAMS = ["stdout/before", "stdout/after", "stderr/before", "stderr/after"];
const isWrapped = (call) => /yarp'? run /.test(JSON.stringify(call.json("input/after")));

describe('pruning.wrap = "always" in the real Pi', () => {
  const pi = sharedRun(
    (box) => {
      fakeCargo(box);
      box.configure('[pruning]\nwrap = "always"');
      box.write(
        ".pi/agent/settings.json",
        JSON.stringify({ defaultTools: ["+codemode"], shellCommandPrefix: "PATH=$PWD/bin:/usr/bin:/bin" }),
      );
      return [
        [
          sh("failing", "cargo test fail"),
          sh("piped", "cargo test | tail -n 1"),
          sh("changed-late", "cargo test"),
          sh("blocked-late", "cargo test"),
        ],
        sh("killed", "cargo test killed"),
        {
          id: "script",
          name: "codemode",
          args: { code: 'return (await tools.bash({ command: "cargo test" })).output' },
        },
        sh("unfinishable-wrapped", "cargo test"),
        sh("timeout", "cargo test hang", { timeout: 3 }),
      ];
    },
    { extensions: WITH_NEIGHBOURS },
  );
  const { seen } = pi;

  test("a wrapped command has all four streams, one marker's reference and its exit code", () => {
    const call = pi.archive.failing;
    assert.ok(isWrapped(call));
    assert.deepEqual(
      STREAMS.filter((name) => !call.snapshots[name]),
      [],
    );
    assert.ok(call.text("stdout/before").includes(CASES));
    assert.equal(call.text("stderr/before"), "   Compiling demo v0.1.0\n");
    assert.ok(seen("failing").includes(call.text("stdout/after")));
    assertShortened(seen("failing"));
    assert.equal(refIn(seen("failing")), call.ref);
    assert.match(seen("failing"), /parser::odd[^]*Command exited with code 101$/);
  });

  test("field report: the model's history keeps its own command", () => {
    assert.deepEqual(pi.run.calls[0].replayedArgs, { command: "cargo test fail" });
    assert.deepEqual(pi.archive.failing.json("input/before"), { command: "cargo test fail" });
  });

  test("a pipeline and a script's call are not wrapped", () => {
    assert.ok(!isWrapped(pi.archive.piped) && !isWrapped(pi.archive["script/1"]));
    assert.ok(seen("script").includes(CASES));
  });

  test("a plan that another extension made stale leaves a finished call with the cap", () => {
    const call = pi.archive["changed-late"];
    assertShortened(seen("changed-late"));
    assert.equal(call.text("result_text/before"), numbers(1, 2000));
    assert.equal(call.snapshots["stdout/before"], undefined);
    assert.ok(call.finishedAtMs && pi.archive["blocked-late"].finishedAtMs);
  });

  test("field report: what a command printed before its group was killed is delivered and archived", () => {
    const call = pi.archive.killed;
    assert.equal(call.text("stdout/before"), `running 100 tests\n${CASES}`);
    assert.deepEqual(
      STREAMS.filter((name) => !call.snapshots[name]),
      [],
    );
    assert.match(seen("killed"), /case_100[^]*v0\.1\.0\s+Command exited with code 137$/);
  });

  test("Pi's timeout loses no output and leaves no spool", () => {
    assert.equal(pi.archive.timeout.text("stdout/before"), `running 100 tests\n${CASES}`);
    assert.match(seen("timeout"), /case_100[^]*Command timed out after 3 seconds$/);
    const files = readdirSync(pi.box.home, { recursive: true });
    assert.deepEqual(
      files.filter(
        (file) => /stdout|stderr|reserved/.test(file) && statSync(join(pi.box.home, file)).isFile(),
      ),
      [],
    );
  });

  test("when the last write fails, the final message is replaced by the raw output, with one warning", () => {
    assert.equal(
      seen("unfinishable-wrapped"),
      `running 100 tests\n${CASES}test result: ok. 100 passed; 0 failed\n   Compiling demo v0.1.0\n`,
    );
    assert.match(pi.run.stderr, /^yarp: .*\n$/);
  });
});

describe('pruning.wrap = "auto" in the real Pi', () => {
  const pi = sharedRun(
    (box) => {
      fakeCargo(box);
      return [
        [
          exec("exec", "cargo test fail"),
          exec("tty", "cargo test", { tty: true }),
          exec("long", "seq 2000 | cat"),
        ],
      ];
    },
    { extensions: WITH_NEIGHBOURS },
  );

  test("exec_command is wrapped, also in a shell that sets its own PATH", () => {
    assert.ok(pi.archive.exec.text("stdout/before").includes(CASES));
    assertShortened(pi.seen("exec"));
    assert.match(pi.seen("exec"), /^Process exited with code 101$/m);
  });

  test("a command that asks for a terminal is summarised without a wrapper", () => {
    assert.ok(!isWrapped(pi.archive.tty));
    assertShortened(pi.seen("tty"));
  });

  test("a capped result keeps the tool's header, and is not called complete", () => {
    assertShortened(pi.seen("long"));
    assert.match(pi.seen("long"), /^Process exited with code 0$/m);
    assert.equal(pi.archive.long.snapshots["result_text/before"].completeness, "unknown");
  });
});
