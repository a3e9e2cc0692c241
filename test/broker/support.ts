import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { installationAt } from "../../src/adapters/process/installation.ts";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { archiveWriter, createContainer, environment, installation } from "../../src/container.ts";
import { encodeFrame } from "../../src/domain/broker/frames.ts";
import { ROOT } from "../support/sandbox.ts";

/** Far above any real wait: tests that do not test the deadline must not meet it on a loaded machine. */
export const LONG_MS = 60_000;

export function servicesIn(box, { env = {}, ...installed } = {}) {
  return createContainer()
    .replace(environment, { variables: { ...box.env, ...env }, workingDirectory: box.project })
    .replace(installation, { ...installationAt(ROOT), ...installed });
}

/** The real client. `options` changes its environment (`env`) or its installation (`version`, `executable`). */
export const writerIn = (box, options) => servicesIn(box, options).get(archiveWriter);

export const ingestFrame = (operation, requestId = 1) =>
  encodeFrame(JSON.stringify({ requestId, schemaVersion: 1, ...operation }));

/** A running `yarp archive ingest`. */
export function bridgeIn(box, options) {
  const child = box.spawn(["archive", "ingest"], options);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const exit = once(child, "exit");
  let requestId = 0;
  child.stdin.on("error", () => {});
  return {
    child,
    async send(operation) {
      child.stdin.write(ingestFrame(operation, ++requestId));
      return JSON.parse((await lines.next()).value);
    },
    close: async () => (child.stdin.end(), (await exit)[0]),
  };
}

/** Waits for a broker process to be ready. `exit` gives its exit code and signal. */
export async function ready(child) {
  const exit = once(child, "exit");
  const [line] = await Promise.race([once(child.stdout, "data"), exit]);
  assert.equal(String(line), "broker: ready\n");
  return { child, exit };
}

export function faultyBroker(box, fault) {
  const entry = join(import.meta.dirname, "faulty-broker.ts");
  return ready(spawn(process.execPath, [entry, fault], { env: box.env }));
}

export async function assertStored(writer, operation) {
  const ack = await writer.send(operation, LONG_MS);
  assert.equal(ack.ok, true, ack.error);
  return ack;
}

export function query(archive, sql) {
  const database = connect(archive, { readOnly: true, timeout: LONG_MS });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

export const count = (archive, table) => query(archive, `SELECT count(*) AS n FROM ${table}`)[0].n;

export function assertVerifies(box) {
  const { status, stderr } = box.yarp(["archive", "verify"]);
  assert.equal(status, 0, stderr);
}

export async function until(condition) {
  for (const giveUpAt = Date.now() + LONG_MS; !(await condition()); await sleep(5)) {
    assert.ok(Date.now() < giveUpAt, `never came true: ${condition}`);
  }
}
