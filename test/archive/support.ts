import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { execute } from "../../src/commands/support/execute.ts";
import {
  archiveInspector,
  archiveReader,
  archiveWriter,
  clock,
  createContainer,
  environment,
  terminal,
} from "../../src/container.ts";
import { maintain } from "../../src/domain/archive/maintenance.ts";
import { drive } from "../support/archive.ts";
import { capturedTerminal } from "../support/captured-terminal.ts";

/**
 * Runs a command in this process, with a clock on which every step is slow. Stdout is in latin1, so as to
 * stay exact. Maintenance goes straight to `store`, with `between` called in the place of each wait.
 */
export async function runIn(box, command, argv = [], { isTerminal = false, store, between } = {}) {
  const captured = capturedTerminal(isTerminal ? 80 : undefined);
  let elapsedMs = 0;
  const services = createContainer()
    .replace(environment, { variables: box.env, workingDirectory: box.project })
    .replace(terminal, captured.port)
    .replace(clock, { now: Date.now, monotonic: () => (elapsedMs += 1000) })
    .replace(archiveWriter, {
      send: async (operation) => ({ ok: true, ...drive(maintain(operation, store), between) }),
      close: async () => {},
    });
  const status = await execute("archive", command, argv, services);
  for (const provider of [archiveReader, archiveInspector]) services.get(provider).close();
  const { bytes, stderr } = captured.result(status);
  return { status, stdout: bytes.toString("latin1"), stderr };
}

/** Runs `work` while every disk seems to have `bytes` free. */
export async function withFreeDisk(t, bytes, work) {
  const statfs = t.mock.method(fs, "statfsSync", () => ({ bavail: bytes, bsize: 1 }));
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    statfs.mock.restore();
    syncBuiltinESMExports();
  }
}
