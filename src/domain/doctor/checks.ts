/** The checks of `yarp doctor`. None writes to the live archive or starts its broker. */
import type { ArchiveInspector } from "../../ports/archive-inspector.ts";
import type { ArchiveReader } from "../../ports/archive-reader.ts";
import type { HostSetup } from "../../ports/host-setup.ts";
import type { Machine } from "../../ports/machine.ts";
import type { ArchiveOperation } from "../archive/operations.ts";
import { BrokerClient } from "../broker/client.ts";
import { brokerStatus, stopBroker } from "../broker/control.ts";
import type { Route } from "../broker/link.ts";
import type { Config } from "../config/config.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import { fault, type Finding, finding, note, ok, type Verdict } from "./finding.ts";

export interface Patient {
  readonly machine: Machine;
  readonly hosts: readonly HostSetup[];
  /** Throws if it is invalid. */
  config(): Config;
  rules(config: Config): RuleSet;
  inspector(archive: string): ArchiveInspector;
  routeTo(archive: string): Route;
  readerOf(archive: string): ArchiveReader;
  formatSize(bytes: number): string;
}

const LARGE_BYTES = 2 * 1024 ** 3;
/** Reading every page of a larger archive takes too long for a quick check. */
const MOST_SCANNED_BYTES = 512 * 1024 ** 2;
const ROUND_TRIP_MS = 15_000;
const SANDBOX_FIX = "if this runs in a sandbox, allow it";

/** A check that rests on one that has failed is left out, so that each fault has one row. */
export async function* examine(patient: Patient): AsyncGenerator<Finding> {
  const { machine } = patient;
  const node = await finding("node", "install Node 22.19 or newer, built with SQLite", () =>
    ok(`Node ${machine.nodeVersion}, SQLite ${machine.sqliteVersion()}`),
  );
  yield node;
  if (node.status === "fault") return;
  const settings = await finding("config", "mend the file that 'yarp config path' names", () =>
    checkConfig(patient.config()),
  );
  yield settings;
  const isConfigured = settings.status !== "fault";
  if (isConfigured) yield* examineConfigured(patient, patient.config());
  yield finding(
    "round trip",
    `set TMPDIR to a folder that you can write; ${SANDBOX_FIX} that folder and Unix sockets`,
    () => machine.withScratchArchive((path) => roundTrip(patient.routeTo(path), patient.readerOf(path))),
  );
  for (const host of patient.hosts) {
    yield finding(host.name, `mend it, then run 'yarp install ${host.name}'`, () =>
      checkHost(host, isConfigured),
    );
  }
}

async function* examineConfigured(patient: Patient, config: Config): AsyncGenerator<Finding> {
  const { path, enabled } = config.archive;
  const recompile =
    "compile it again with 'yarp rules compile', or delete it and any entry for it in rules.packs";
  yield finding("packs", recompile, () => {
    const { packs, refusal } = patient.rules(config);
    return refusal
      ? fault(refusal, recompile)
      : ok(["built-in rules", ...packs.map((pack) => pack.path)].join(", "));
  });
  if (!enabled) return;
  const archive = await finding(
    "archive",
    `make the path that is named writable, or set archive.path to another; ${SANDBOX_FIX} that folder`,
    () => {
      patient.machine.requireWritable(path);
      const inspector = patient.inspector(path);
      try {
        return checkArchive(inspector, (bytes) => patient.formatSize(bytes));
      } finally {
        inspector.close();
      }
    },
  );
  yield archive;
  if (archive.status === "fault") return;
  yield finding("broker", `end the process whose id is in ${path}.broker`, () =>
    checkBroker(patient.routeTo(path)),
  );
}

function checkConfig({ archive }: Config): Verdict {
  if (archive.enabled) return ok("valid");
  return note("the archive is off, so nothing is shortened", "run 'yarp config set archive.enabled true'");
}

function checkArchive(inspector: ArchiveInspector, formatSize: (bytes: number) => string): Verdict {
  const { path } = inspector;
  if (!inspector.exists()) return ok(`${path} will be made by the first call`);
  const bytes = inspector.fileBytes();
  const isScanned = bytes <= MOST_SCANNED_BYTES;
  const [damage] = isScanned ? inspector.structuralFaults() : [inspector.knownDamage()];
  if (damage)
    return fault(`${path} is damaged (${damage})`, "move it and its -wal file aside to start a new one");
  const detail = `${path}: ${formatSize(bytes)}, private, ${isScanned ? "no damaged page" : "not scanned ('yarp archive verify' does)"}`;
  if (bytes < LARGE_BYTES) return ok(detail);
  return note(detail, "to shrink it, run 'yarp archive prune --older-than 30d' or set archive.keep_days");
}

async function checkBroker(route: Route): Promise<Verdict> {
  const status = await brokerStatus(route);
  if (status === undefined) return ok("not running; the next call starts it");
  const detail = `version ${status.version}, process ${status.pid}`;
  if (status.version !== route.version) {
    const fix =
      "upgrade every copy of YARP, run 'yarp archive broker --stop', and restart open agent sessions";
    return fault(`${detail}, but this is YARP ${route.version}`, fix);
  }
  return status.warning
    ? note(`${detail}: ${status.warning}`, "mend the cause, then run 'yarp archive broker --stop'")
    : ok(detail);
}

async function roundTrip(route: Route, reader: ArchiveReader): Promise<Verdict> {
  const text = "A line for the round trip: äöü.\n";
  const key = { session: { agent: "doctor", account: "doctor", sourceSessionId: "1" }, sourceCallId: "1" };
  const capturedAtMs = route.clock.now();
  const call = {
    sourceCallId: key.sourceCallId,
    toolName: "doctor",
    startedAtMs: capturedAtMs,
    requiresStreams: false,
  };
  const operations: ArchiveOperation[] = [
    { operation: "begin_call", session: key.session, call, inputBefore: {}, inputAfter: {}, capturedAtMs },
    { operation: "result_text", ...key, text, sourceCompleteness: "complete", capturedAtMs },
  ];
  const writer = new BrokerClient(route);
  try {
    for (const operation of operations) {
      const answer = await writer.send(operation, ROUND_TRIP_MS);
      if (!answer.ok) throw new Error(answer.error);
    }
    const snapshot = reader.callByKey(key)?.snapshots["result_text/before"];
    const readBack = snapshot && new TextDecoder().decode(reader.bytes(snapshot));
    if (readBack !== text) throw new Error("a committed text was not read back");
    return ok("a broker on a temporary archive committed a call, and it was read back");
  } finally {
    reader.close();
    await writer.close();
    await stopBroker(route);
  }
}

function checkHost(host: HostSetup, isConfigured: boolean): Verdict {
  if (!host.isPresent()) return ok("not used here");
  const install = `run 'yarp install ${host.name}'`;
  const obstacle = host.obstacle();
  if (host.changesTo("removed").length === 0) {
    return obstacle
      ? note(`YARP is not installed, and ${obstacle}`, `take that out, then ${install}`)
      : note("YARP is not installed", install);
  }
  if (obstacle) return fault(obstacle, "take that out");
  if (!isConfigured) return ok("installed");
  const stale = host.drift().map(({ path }) => path);
  if (stale.length === 0) return ok("installed and up to date");
  return fault(`not set up for this copy of YARP and its configuration: ${stale.join(", ")}`, install);
}
