// usage: faulty-broker.ts FAULT
// The real `yarp archive broker`, with one fault put in through the container.
import broker from "../../src/commands/archive/broker.ts";
import { execute } from "../../src/commands/support/execute.ts";
import { archiveOpener, brokerLimits, createContainer, preparer } from "../../src/container.ts";

const fault = process.argv[2];
const services = createContainer();
const die = () => process.kill(process.pid, "SIGKILL");
const pause = () => (console.log("paused"), process.kill(process.pid, "SIGSTOP"));

function around(target, method, { before = () => {}, after = () => {} }) {
  const original = target[method].bind(target);
  target[method] = (...args) => {
    before(...args);
    const result = original(...args);
    after(...args);
    return result;
  };
}

const FAULTS = {
  "during preparation": () => around(services.get(preparer).encoder, "encodeText", { after: die }),
  "before begin": (store) => around(store, "begin", { before: die }),
  "during a request's writes": (store) => around(store, "addSnapshots", { after: die }),
  "after the commit, before the acknowledgement": (store) => around(store, "commit", { after: die }),
  "during the idle exit": (store) =>
    around(store, "checkpoint", { before: (mode) => mode === "truncate" && die() }),
  "pause within the call named active": (store) =>
    around(store, "addCall", { after: (_, call) => call.sourceCallId === "active" && pause() }),
  "no room": (store) => store.sql.run("PRAGMA max_page_count = 100"),
  "short idle": () => {},
};

const open = services.get(archiveOpener);
services.replace(archiveOpener, async (path) => {
  const store = await open(path);
  FAULTS[fault](store);
  // It counts as idle only once a client has come, however long that takes.
  if (fault.includes("idle")) around(store, "commit", { after: () => (limits.idleMs = 0) });
  return store;
});
const limits = { ...services.get(brokerLimits) };
process.exitCode = await execute("archive broker", broker, [], services.replace(brokerLimits, limits));
