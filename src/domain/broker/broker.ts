import { type ArchiveStore, StoreBusy, StoreFailed } from "../../ports/archive-store.ts";
import type { Clock } from "../../ports/clock.ts";
import type { Listener } from "../../ports/transport.ts";
import type { Preparer } from "../archive/prepare.ts";
import { messageOf } from "../errors.ts";
import { Admission } from "./admission.ts";
import type { Writing } from "./batcher.ts";
import type { Job } from "./job.ts";
import type { PrepareApart } from "./large-requests.ts";
import type { BrokerLimits } from "./limits.ts";
import { Peer, type Reception } from "./peer.ts";
import { failure, type Failure, type Hello } from "./protocol.ts";
import { settleMismatch } from "./versions.ts";
import { Writer } from "./writer.ts";

const WATCH_MS = 250;
/** What is unfinished after this is left to its client's replay. */
const DRAIN_MS = 1000;
const EXPIRY_INTERVAL_MS = 3_600_000;

export interface BrokerParts {
  readonly version: string;
  readonly listener: Listener;
  readonly store: ArchiveStore;
  readonly preparer: Preparer;
  readonly prepareApart: PrepareApart;
  readonly clock: Clock;
  readonly limits: BrokerLimits;
  /** Asked anew each time, so that switching it off needs no restart. */
  keepDays(): number;
  warn(message: string): void;
}

/** One archive's only writer, from its first client to its exit. */
export class Broker implements Reception, Writing {
  readonly store: ArchiveStore;
  readonly clock: Clock;
  readonly limits: BrokerLimits;
  readonly admission: Admission;
  readonly prepareApart: PrepareApart;
  readonly #parts: BrokerParts;
  readonly #writer: Writer;
  readonly #peers = new Set<Peer>();
  /** The peers that came to write. */
  readonly #clients = new Set<Peer>();
  readonly #exit = Promise.withResolvers<Failure | undefined>();
  #phase: "serving" | "draining" | "closed" = "serving";
  #cause: Failure | undefined;
  #warning: string | undefined;
  #lastUsedAt: number;
  #expiryDueAt = 0;
  #isQuiet = true;
  #stopWatching = (): void => {};

  constructor(parts: BrokerParts) {
    this.#parts = parts;
    this.store = parts.store;
    this.clock = parts.clock;
    this.limits = parts.limits;
    this.prepareApart = parts.prepareApart;
    this.admission = new Admission(parts.limits, parts.clock);
    this.#writer = new Writer(this, parts.preparer);
    this.#lastUsedAt = parts.clock.monotonic();
  }

  /** Resolves once the archive is closed and unlocked, with the failure that ended the broker, if one did. */
  serve(): Promise<Failure | undefined> {
    this.#stopWatching = this.clock.after(WATCH_MS, () => this.#watch());
    this.#parts.listener.listen({
      connection: (connection) => void this.#peers.add(new Peer(connection, this)),
      interrupted: () => this.#retire(),
    });
    return this.#exit.promise;
  }

  // A peer that gets no reply is closed once the lock is free, and then starts the next broker.
  greet(peer: Peer, hello: Hello): boolean {
    const { version, listener } = this.#parts;
    if (this.#phase !== "serving") return false;
    const refusal = this.#refusalOf(hello);
    if (refusal !== undefined) {
      if (refusal === "make-way") this.#retire();
      else peer.close(refusal);
      return false;
    }
    const status = { version, pid: listener.pid, clients: this.#clients.size, warning: this.#warning };
    peer.reply({ acknowledgement: { ok: true }, status });
    if (hello.purpose === "stop") this.#retire();
    if (hello.purpose === "stop" || hello.purpose === "status") return false;
    this.#clients.add(peer);
    return true;
  }

  submit(job: Job): void {
    this.#isQuiet = false;
    if (this.#phase === "serving") this.#writer.submit(job);
  }

  left(peer: Peer): void {
    this.#peers.delete(peer);
    if (this.#clients.delete(peer)) this.#lastUsedAt = this.clock.monotonic();
  }

  ownsArchive(): boolean {
    if (this.#phase === "closed") return false;
    if (this.store.isAtPath() && this.#parts.listener.holdsLock()) return true;
    this.#close();
    return false;
  }

  hasLoneClient(): boolean {
    return this.#peers.size === 1;
  }

  storeFailed(error: unknown): Failure {
    const cause = failure("unavailable", messageOf(error));
    const isSound = error instanceof StoreFailed && error.reason === "full";
    if (!isSound && this.#phase !== "closed") {
      this.#cause = cause;
      this.#close();
    }
    return cause;
  }

  warn(message: string): void {
    this.#warning = message.slice(0, 800);
    this.#parts.warn(this.#warning);
  }

  #refusalOf(hello: Hello): Failure | "make-way" | undefined {
    const { version, listener } = this.#parts;
    if (hello.archive !== listener.archive)
      return failure("unavailable", "the broker serves another archive");
    if (hello.purpose === "status" || hello.purpose === "stop") return undefined;
    if (hello.version !== version) return settleMismatch(hello, version, this.#clients.size > 0);
    if (this.#clients.size < this.limits.clients) return undefined;
    return failure("unavailable", `the archive broker already has ${this.limits.clients} connections`);
  }

  #watch(): void {
    const now = this.clock.monotonic();
    if (!this.ownsArchive()) return;
    const isUnused = this.#clients.size === 0 && now - this.#lastUsedAt >= this.limits.idleMs;
    if ((isUnused && this.#writer.isIdle) || !this.#parts.listener.isReachable()) return this.#retire();
    // The first quiet moment counts, as a broker may never live for a whole interval.
    if (this.#isQuiet && this.#writer.isIdle && now >= this.#expiryDueAt) {
      this.#expiryDueAt = now + EXPIRY_INTERVAL_MS;
      const keepDays = this.#parts.keepDays();
      if (keepDays > 0) this.#writer.expire(keepDays);
    }
    this.#isQuiet = true;
    this.#stopWatching = this.clock.after(WATCH_MS, () => this.#watch());
  }

  #stopServing(): void {
    if (this.#phase !== "serving") return;
    this.#phase = "draining";
    this.#stopWatching();
    this.#parts.listener.close();
    this.#writer.stopMaintenance();
  }

  #retire(): void {
    if (this.#phase !== "serving") return;
    this.#stopServing();
    const giveUpAt = this.clock.monotonic() + DRAIN_MS;
    const closeWhenDrained = (): void => {
      if (this.#writer.isIdle || this.clock.monotonic() >= giveUpAt) this.#close();
      else this.clock.after(2, closeWhenDrained);
    };
    this.clock.nextTurn(closeWhenDrained);
  }

  #close(): void {
    if (this.#phase === "closed") return;
    this.#stopServing();
    this.#phase = "closed";
    // This also empties the log of a replaced archive, which would otherwise be applied to its successor.
    if (this.#cause === undefined)
      this.#attempt("the last checkpoint", () => this.store.checkpoint("truncate"));
    this.#attempt("closing the archive", () => this.store.close());
    this.#parts.listener.unlock();
    for (const peer of this.#peers) peer.close(this.#cause);
    this.#exit.resolve(this.#cause);
  }

  #attempt(what: string, action: () => unknown): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof StoreBusy)) this.warn(`${what} failed: ${messageOf(error)}`);
    }
  }
}
