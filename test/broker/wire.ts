// The real broker in a simulated machine, and a client that sends whatever a test tells it to.
import { Broker } from "../../src/domain/broker/broker.ts";
import { BrokerClient } from "../../src/domain/broker/client.ts";
import { encodeFrame, FrameReader } from "../../src/domain/broker/frames.ts";
import { ARCHIVE, VERSION, World } from "./simulation/world.ts";
import { ingestFrame } from "./support.ts";

export function worldWith(limits = {}, settings = {}) {
  const world = Object.assign(new World({ Broker, BrokerClient }), settings);
  world.limits = { ...world.limits, ...limits };
  world.startBroker();
  return Object.assign(world, { pass: (durationMs = 5) => world.timeline.run(durationMs) });
}

export const jsonFrame = (value) => encodeFrame(JSON.stringify(value));

export const requestBytes = (operation, sequence, deadlineMs = 60_000) =>
  Buffer.concat([jsonFrame({ sequence, deadlineMs }), ingestFrame(operation)]);

let sources = 0;

/** `acks` gathers what follows the reply to the hello, which is `welcome`. */
export function rawClient(world, hello = {}) {
  const end = world.connect();
  const frames = new FrameReader();
  let sequence = 0;
  const client = {
    end,
    acks: [],
    write: (bytes) => (end.write([bytes]), client),
    send: (operation, options = {}) =>
      client.write(requestBytes(operation, options.sequence ?? ++sequence, options.deadlineMs)),
  };
  end.listen({
    data(chunk) {
      frames.push(chunk);
      for (let frame; (frame = frames.next(2 ** 20));) {
        const reply = JSON.parse(frame);
        if (client.welcome === undefined) client.welcome = reply;
        else client.acks.push(reply.acknowledgement);
      }
    },
    closed() {},
  });
  const usual = { schema: "yarp.archive-broker.v1", version: VERSION, archive: ARCHIVE, purpose: "write" };
  return client.write(jsonFrame({ ...usual, source: `raw${++sources}`, mayReplace: true, ...hello }));
}

/** The ids of the calls on the disk, in the order of their commits. */
export const committed = (world) => [...world.disk.rows.calls.values()].map((call) => call.sourceCallId);

/** Makes the store throw at `method`, on the uses for which `when(count)` holds. */
export function failAt(world, method, error, when = (count) => count === 1) {
  let count = 0;
  world.onStore = (name) => {
    if (name === method && when(++count)) throw error;
  };
}
