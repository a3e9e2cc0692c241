import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { encodeFrame } from "../../src/domain/broker/frames.ts";

export const refIn = (text) => /ref=(yr_[0-9a-f]{32})/.exec(text)?.[1];
export const counted = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join("");

export function spoolsIn(box) {
  const folder = join(box.env.TMPDIR, `yarp-spools-${process.getuid()}`);
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Starts `yarp run` in a process group of its own, which is killed after the test. */
export function start(t, box, args, options = {}) {
  const child = box.spawn(["run", ...args], { detached: true, ...options });
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (seen[name] += chunk));
  t.after(() => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has ended.
    }
  });
  return { child, seen, ended: once(child, "close").then(([status]) => ({ status, ...seen })) };
}

export const callFlags = (id) => [
  "--archive-agent=host",
  "--archive-account=dev",
  "--archive-session=s",
  `--archive-call=${id}`,
];

/** Begins a call as a host would, for `yarp run` to join by `callFlags`. */
export function beginCall(box, sourceCallId) {
  const session = { agent: "host", account: "dev", sourceSessionId: "s" };
  const call = { sourceCallId, toolName: "bash", startedAtMs: 1, requiresStreams: false };
  const request = {
    operation: "begin_call",
    requestId: 1,
    schemaVersion: 1,
    session,
    call,
    inputBefore: {},
    inputAfter: {},
    capturedAtMs: 1,
  };
  const { archiveRef } = JSON.parse(
    box.yarp(["archive", "ingest"], { input: encodeFrame(JSON.stringify(request)) }).stdout,
  );
  return { archiveRef, key: { session, sourceCallId } };
}
