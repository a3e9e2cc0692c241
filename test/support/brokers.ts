import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ownerName, ownerState } from "../../src/adapters/process/owner.ts";

/** What an archive's broker published: `{ socket, pid }`. It stays behind if the broker is killed. */
export function addressOf(archive) {
  try {
    return JSON.parse(readFileSync(`${archive}.broker`, "utf8"));
  } catch {
    return undefined;
  }
}

/**
 * Signals an archive's broker and waits for it to let go. False if there was none: only a socket that
 * takes a connection proves that the published process id is still the broker's.
 */
export function signalBroker(archive, signal) {
  const address = addressOf(archive);
  if (address === undefined) return Promise.resolve(false);
  const send = (name) => {
    try {
      return process.kill(address.pid, name);
    } catch {
      return false;
    }
  };
  return new Promise((resolve) => {
    let [wasSent, timer] = [false, undefined];
    const socket = connect(address.socket, () => {
      wasSent = send(signal);
      timer = setTimeout(send, 5000, "SIGKILL");
    });
    socket.on("error", () => {}).resume();
    socket.on("close", () => (clearTimeout(timer), resolve(wasSent)));
  });
}

export function stopBrokers(folder) {
  return Promise.all(archivesIn(folder).map(stopBroker));
}

/** Waits for the process itself, which writes its compile cache into the home as it exits. */
async function stopBroker(archive) {
  const { pid } = addressOf(archive) ?? {};
  if (!(await signalBroker(archive, "SIGTERM"))) return;
  for (let turn = 0; turn < 2000 && ownerState(ownerName(pid)) === "alive"; turn++) await sleep(3);
}

function archivesIn(folder) {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : archivesIn(path);
      return path.endsWith(".broker") ? [path.slice(0, -".broker".length)] : [];
    });
  } catch {
    return [];
  }
}
