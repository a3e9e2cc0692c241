// A machine in memory: time, sockets and processes, around the real broker and client.
import { setImmediate as settle } from "node:timers/promises";
import { decodeAndPrepare } from "../../../src/domain/broker/large-requests.ts";
import { BROKER_LIMITS } from "../../../src/domain/broker/limits.ts";
import { fakeDisk, fakePreparer, fakeStore } from "../../support/fake-store.ts";

export const ARCHIVE = "/archive";
export const VERSION = "1.0.0";

export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x7feb352d);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
  return { next, below: (limit) => Math.floor(next() * limit), chance: (share) => next() < share };
}

/** Callbacks in the order of their time. Promises settle between two of them, as in a real event loop. */
class Timeline {
  now = 0;
  #events = [];

  add(delayMs, callback, owner = {}) {
    const event = { at: this.now + delayMs, callback, owner };
    this.#events.splice(this.#events.findLastIndex((other) => other.at <= event.at) + 1, 0, event);
    return () => void (this.#events = this.#events.filter((other) => other !== event));
  }

  clockOf(owner) {
    return {
      now: () => 1_700_000_000_000 + Math.floor(this.now),
      monotonic: () => this.now,
      after: (delayMs, callback) => this.add(delayMs, callback, owner),
      nextTurn: (callback) => void this.add(0.05, callback, owner),
    };
  }

  /** Runs for a time, or until nothing is left to happen. False if something is. */
  async run(durationMs, isDone = () => false) {
    const endAt = this.now + durationMs;
    for (await settle(); !isDone() && this.#events[0]?.at <= endAt; await settle()) {
      const { at, callback, owner } = this.#events.shift();
      this.now = at;
      if (!owner.isDead) callback();
    }
    if (!isDone()) this.now = endAt;
    return this.#events.length === 0;
  }
}

/** One end of a socket. What was written before a close is still delivered, unless the socket is cut. */
class End {
  isClosed = false;
  isPaused = false;
  /** Chunks that have arrived, then null for the other end's close. */
  unread = [];
  #lastArrival = 0;

  constructor(world, owner) {
    Object.assign(this, { world, owner });
  }

  listen(events) {
    this.events = events;
    this.resume();
  }

  write(parts) {
    if (this.isClosed || this.owner.isDead) return;
    const bytes = Buffer.concat(parts);
    this.world.onWrite(this, bytes);
    for (const chunk of this.world.split(bytes)) this.#send(chunk);
  }

  pause() {
    this.isPaused = true;
  }

  resume() {
    this.isPaused = false;
    if (this.unread.length > 0) this.world.timeline.add(0, () => this.#read(), this.owner);
  }

  close() {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#send(null);
    this.world.timeline.add(0, () => this.events?.closed(), this.owner);
  }

  cut() {
    this.isCut = this.other.isCut = true;
    this.close();
  }

  #send(chunk) {
    const { timeline } = this.world;
    this.#lastArrival = Math.max(this.#lastArrival + 1e-6, timeline.now + this.world.latency());
    timeline.add(this.#lastArrival - timeline.now, () => {
      if (chunk !== null && this.isCut) return;
      this.other.unread.push(chunk);
      this.other.#read();
    });
  }

  #read() {
    while (this.events && !this.isPaused && !this.isClosed && !this.owner.isDead && this.unread.length > 0) {
      const chunk = this.unread.shift();
      if (chunk === null) return this.close();
      this.world.onRead(this, chunk);
      this.events.data(chunk);
    }
  }
}

/** `domain` holds the `Broker` and `BrokerClient` to run. The fields below are there to be replaced. */
export class World {
  timeline = new Timeline();
  disk = fakeDisk();
  files = new Map();
  /** The owners of the clients that keep their process alive. */
  heldProcesses = new Set();
  /** Every broker process that has run. Each has `exit` once it has ended by itself. */
  brokers = [];
  limits = BROKER_LIMITS;
  version = VERSION;
  keepDays = 0;
  latency = () => 0.01;
  startMs = () => 10;
  readMs = () => 1;
  split = (bytes) => [bytes];
  onWrite = (_end, _bytes) => {};
  onRead = (_end, _chunk) => {};
  onStore = (_method, _process) => {};
  onPrepare = (_process) => {};

  constructor(domain) {
    this.domain = domain;
  }

  /** The broker that holds the lifetime lock. */
  get broker() {
    const last = this.brokers.at(-1);
    return last?.holdsLock ? last : undefined;
  }

  startBroker() {
    const process = {
      holdsLock: true,
      isListening: true,
      isAtPath: true,
      isReachable: true,
      ends: [],
      warnings: [],
    };
    this.brokers.push(process);
    process.kill = () => {
      for (const end of process.ends) end.close();
      Object.assign(process, { isDead: true, holdsLock: false, isListening: false });
    };
    const store = fakeStore(this.disk, (method) => {
      if (!process.isDead) this.onStore(method, process);
      if (process.isDead) throw new Error("the process was killed");
    });
    const broker = new this.domain.Broker({
      version: this.version,
      listener: {
        archive: ARCHIVE,
        pid: this.brokers.length,
        listen: (events) => (process.events = events),
        holdsLock: () => true,
        isReachable: () => process.isReachable,
        close: () => (process.isListening = false),
        unlock: () => (process.holdsLock = false),
      },
      store: { ...store, isAtPath: () => (this.onStore("isAtPath", process), process.isAtPath) },
      preparer: this.#preparerOf(process),
      prepareApart: (frame, purpose) =>
        new Promise((resolve) => this.timeline.add(this.readMs(), resolve, process)).then(() =>
          decodeAndPrepare(frame, purpose, this.#preparerOf(process)),
        ),
      clock: this.timeline.clockOf(process),
      limits: this.limits,
      keepDays: () => this.keepDays,
      warn: (message) => process.warnings.push(message),
    });
    void broker.serve().then((cause) => (process.exit = { cause }));
    return process;
  }

  #preparerOf(process) {
    const { encoder, spools } = fakePreparer(this.files);
    const pause = () => new Promise((resolve) => this.timeline.add(this.readMs(), resolve, process));
    return {
      spools,
      encoder: {
        encodeText: (text) => (this.onPrepare(process), encoder.encodeText(text)),
        encodeFile: (chunks) => pause().then(() => (this.onPrepare(process), encoder.encodeFile(chunks))),
      },
    };
  }

  connect(owner = {}) {
    const { broker } = this;
    if (!broker?.isListening || !broker.isReachable) return undefined;
    const [near, far] = [new End(this, owner), new End(this, broker)];
    [near.other, far.other] = [far, near];
    broker.ends.push(far);
    broker.events.connection(far);
    return near;
  }

  route(owner = {}, version = VERSION) {
    const clock = this.timeline.clockOf(owner);
    const pause = (delayMs) => new Promise((resolve) => clock.after(delayMs, resolve));
    const transport = {
      archive: () => ARCHIVE,
      holdProcess: () => void this.heldProcesses.add(owner),
      releaseProcess: () => void this.heldProcesses.delete(owner),
      connect: () => pause(this.latency()).then(() => this.connect(owner)),
      start: () => pause(this.startMs()).then(() => !this.broker && Boolean(this.startBroker())),
    };
    return { transport, clock, version };
  }

  client(owner, version) {
    return new this.domain.BrokerClient(this.route(owner, version));
  }

  /** Runs until a promise has settled, and gives its value. */
  async await(promise) {
    let isSettled = false;
    const note = () => (isSettled = true);
    promise.then(note, note);
    await this.timeline.run(600_000, () => isSettled);
    if (!isSettled) throw new Error("it never settled");
    return promise;
  }
}
