// usage: measured-broker.ts serial|batching
// The real broker, with counters. Each message from its parent is answered with them, and resets them.
import broker from "../../src/commands/archive/broker.ts";
import { execute } from "../../src/commands/support/execute.ts";
import { archiveOpener, brokerLimits, createContainer, preparer } from "../../src/container.ts";

const services = createContainer();
const fresh = () => ({ commits: 0, applied: 0, queuedMs: 0, cpu: process.cpuUsage() });
let counters = fresh();
// Each request of these workloads encodes one text, and they are applied in that order.
const preparedAt = [];

function before(target, method, action) {
  const original = target[method].bind(target);
  target[method] = (argument) => (action(), original(argument));
}

before(services.get(preparer).encoder, "encodeText", () => preparedAt.push(performance.now()));
const open = services.get(archiveOpener);
services.replace(archiveOpener, async (path) => {
  const store = await open(path);
  before(store, "commit", () => (counters.commits += 1));
  before(store, "savepoint", () => {
    counters.applied += 1;
    counters.queuedMs += performance.now() - preparedAt.shift();
  });
  return store;
});
if (process.argv[2] === "serial")
  services.replace(brokerLimits, { ...services.get(brokerLimits), batchRequests: 1 });

process.on("message", () => {
  const { user, system } = process.cpuUsage(counters.cpu);
  process.send({ ...counters, cpuMicroseconds: user + system, rssBytes: process.memoryUsage.rss() });
  counters = fresh();
});
await execute("archive broker", broker, [], services);
process.disconnect();
