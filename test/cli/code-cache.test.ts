import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, sandbox } from "../support/sandbox.ts";

const OTHER_FLAGS = { flags: ["--no-flush-bytecode"] };

/** A copy of the built `plan`, to be damaged at will. */
function installed(t) {
  const box = sandbox(t);
  const dist = join(box.home, "copy/dist");
  const filter = (path) => fs.statSync(path).isDirectory() || /\/bin\/|\/plan\.cjs(-|$)/.test(path);
  fs.cpSync(join(ROOT, "dist"), dist, { recursive: true, filter });
  const userFolder = join(box.home, ".cache/yarp/code");
  const filesIn = (folder) => fs.readdirSync(folder).map((name) => join(folder, name));
  function kind({ flags = [], ...env } = {}) {
    const options = { env: { ...box.env, NODE_V8_COVERAGE: "", ...env }, encoding: "utf8" };
    const run = spawnSync(
      process.execPath,
      [...flags, join(dist, "bin/yarp"), "plan", "--json", "true"],
      options,
    );
    assert.deepEqual([run.status, run.stderr], [0, ""]);
    return JSON.parse(run.stdout).result.kind;
  }
  return { box, dist, userFolder, filesIn, kind, built: filesIn(join(dist, "code"))[0] };
}

/** Changes what `plan` answers, and nothing's length, at the places in a file that `pick` chooses. */
function alter(file, pick) {
  const bytes = fs.readFileSync(file);
  const places = [...bytes.toString("latin1").matchAll(/ordinary/g)].map(({ index }) => index);
  for (const at of pick(places)) bytes.write("ORDINARY", at);
  fs.writeFileSync(file, bytes);
}

test("the build's bytecode is what runs, and then nothing is written to the home", (t) => {
  const { kind, built, box, dist } = installed(t);
  const sourceBytes = fs.statSync(join(dist, "plan.cjs")).size;
  alter(built, (places) => places.filter((at) => at > sourceBytes));
  assert.equal(kind(), "ORDINARY");
  assert.equal(fs.existsSync(join(box.home, ".cache")), false);
});

test("a bundle that changed, even within its length, never runs its old bytecode", (t) => {
  const { kind, dist } = installed(t);
  kind(OTHER_FLAGS);
  alter(join(dist, "plan.cjs"), (places) => places);
  assert.deepEqual([kind(), kind(), kind(OTHER_FLAGS)], ["ORDINARY", "ORDINARY", "ORDINARY"]);
});

test("damaged bytecode is never run", (t) => {
  const { kind, built } = installed(t);
  const sound = fs.readFileSync(built);
  const damages = [
    () => alter(built, (places) => places.slice(-2, -1)),
    () => fs.truncateSync(built, sound.length - 1),
    () => fs.truncateSync(built, 0),
    () => fs.writeFileSync(built, Buffer.from(sound).fill(0, sound.length >> 1)),
  ];
  for (const damage of damages) {
    fs.writeFileSync(built, sound);
    damage();
    assert.equal(kind({ XDG_CACHE_HOME: "relative" }), "ordinary");
  }
});

test("under other flags, bytecode is made once, in a private folder of bounded size", (t) => {
  const { box, kind, userFolder, filesIn } = installed(t);
  for (let n = 0; n < 40; n++) fs.utimesSync(box.write(`.cache/yarp/code/old-${n}`, ""), n, n);
  assert.equal(kind(OTHER_FLAGS), "ordinary");
  const made = filesIn(userFolder).find((file) => file.includes("plan.cjs"));
  const { ino } = fs.statSync(made);
  assert.equal(kind(OTHER_FLAGS), "ordinary");
  assert.deepEqual([fs.statSync(made).ino, filesIn(userFolder).length], [ino, 32]);
});

test("a cache folder that others can enter is neither read nor written", (t) => {
  const { kind, userFolder, filesIn, dist } = installed(t);
  kind(OTHER_FLAGS);
  assert.equal(fs.statSync(userFolder).mode & 0o777, 0o700);
  const [made] = filesIn(userFolder);
  const sourceBytes = fs.statSync(join(dist, "plan.cjs")).size;
  alter(made, (places) => places.filter((at) => at > sourceBytes));
  const planted = fs.readFileSync(made);
  fs.chmodSync(userFolder, 0o777);
  assert.equal(kind(OTHER_FLAGS), "ordinary");
  assert.ok(fs.readFileSync(made).equals(planted));
});

test("with no bytecode and nowhere to keep it, the bundle runs from its source", (t) => {
  const { box, kind, built } = installed(t);
  fs.rmSync(built);
  assert.equal(kind({ XDG_CACHE_HOME: box.write("a-file", "") }), "ordinary");
});
