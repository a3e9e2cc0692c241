import type { Acknowledgement, ArchiveWriter } from "../../ports/archive-writer.ts";
import type { ArchiveOperation } from "../archive/operations.ts";
import { type ReplayPolicy, replayPolicyOf } from "../archive/replay-policy.ts";
import { messageOf } from "../errors.ts";
import { Alarm } from "./alarm.ts";
import { encodeFrame } from "./frames.ts";
import { BROKER_LIMITS, MAX_DEADLINE_MS, MAX_FRAME_BYTES } from "./limits.ts";
import { Link, openLink, type Route } from "./link.ts";
import { type Envelope, failure, type Failure, orderKeyOf, type Reply } from "./protocol.ts";
import type { Purpose } from "./requests.ts";

/** The broker admits one request for each connection, so calls that run side by side get one each. */
const MAX_LINKS = 8;
/** The rest stay free for quick requests, such as the one that a tool's start waits for. */
const MAX_SLOW_LINKS = 4;

interface Request {
  readonly body: Uint8Array;
  readonly orderKey: string;
  readonly policy: ReplayPolicy;
  readonly isSlow: boolean;
}

interface Pending {
  readonly request: Request;
  readonly sequence: number;
  readonly allowedMs: number;
  readonly expiresAt: number;
  /** Where it was sent, while its reply is awaited. */
  link: Link | undefined;
  readonly answer: (reply: Reply) => void;
}

/** The one client of the broker, and the only owner of reconnect and replay. */
export class BrokerClient implements ArchiveWriter {
  readonly #route: Route;
  readonly #identity: { readonly source: string; readonly purpose: Purpose };
  /** The unanswered requests of each call, in order. Only the first is ever on the wire. */
  readonly #calls = new Map<string, Pending[]>();
  /** Firsts that wait for a link. */
  readonly #ready: Pending[] = [];
  readonly #sent = new Set<Pending>();
  readonly #idleLinks: Link[] = [];
  readonly #alarm: Alarm;
  #sequence = 0;
  #isOpening = false;
  #wantsLink = false;
  #mismatch: Failure | undefined;
  readonly #onDrained: (() => void)[] = [];

  constructor(route: Route, purpose: Purpose = "write") {
    this.#route = route;
    this.#alarm = new Alarm(route.clock, () => this.#expireOverdue());
    this.#identity = { source: Math.random().toString(36).slice(2).padEnd(1, "0"), purpose };
  }

  send(operation: ArchiveOperation, deadlineMs: number): Promise<Acknowledgement> {
    return new Promise((resolve) => {
      try {
        this.#submit(requestFor(operation), deadlineMs, ({ acknowledgement }) => resolve(acknowledgement));
      } catch (error) {
        // Further lines can name the fields of a cycle.
        resolve(failure("rejected", `cannot encode the request: ${messageOf(error).split("\n")[0]}`));
      }
    });
  }

  /** Passes on an ingest frame unread. The broker takes only captures from such a client: all may be replayed. */
  forward(body: Uint8Array, deadlineMs: number): Promise<Reply> {
    const request = { body, orderKey: "", policy: "SafeReplay", isSlow: false } as const;
    return new Promise((resolve) => this.#submit(request, deadlineMs, resolve));
  }

  warmUp(): void {
    this.#wantsLink = true;
    if (this.#idleLinks.length + this.#sent.size === 0) this.#open();
  }

  async close(): Promise<void> {
    while (this.#calls.size > 0) await new Promise<void>((resolve) => this.#onDrained.push(resolve));
    this.#wantsLink = false;
    this.#alarm.cancel();
    for (const link of this.#idleLinks.splice(0)) link.close();
  }

  #submit(request: Request, deadlineMs: number, answer: Pending["answer"]): void {
    if (this.#mismatch !== undefined) return answer({ acknowledgement: this.#mismatch });
    const allowedMs = Math.min(deadlineMs, MAX_DEADLINE_MS);
    const expiresAt = this.#route.clock.monotonic() + allowedMs;
    const pending = { request, sequence: ++this.#sequence, allowedMs, expiresAt, link: undefined, answer };
    this.#alarm.ringBy(expiresAt);
    const earlier = this.#calls.get(request.orderKey);
    if (earlier !== undefined) return void earlier.push(pending);
    if (this.#calls.size === 0) this.#route.transport.holdProcess();
    this.#calls.set(request.orderKey, [pending]);
    this.#ready.push(pending);
    this.#wantsLink = true;
    this.#dispatch();
  }

  #dispatch(): void {
    while (this.#ready.length > 0 && this.#sent.size < MAX_LINKS) {
      const at = this.#ready.findIndex(({ request }) => !request.isSlow || this.#hasRoomForSlow());
      const pending = this.#ready[at];
      if (pending === undefined) return;
      const link = this.#idleLinks.pop();
      if (link === undefined) return this.#open();
      if (!link.isOpen) continue;
      this.#ready.splice(at, 1);
      this.#transmit(pending, link);
    }
  }

  #hasRoomForSlow(): boolean {
    return Array.from(this.#sent).filter(({ request }) => request.isSlow).length < MAX_SLOW_LINKS;
  }

  #open(): void {
    if (this.#mismatch !== undefined) return this.#failToOpen(this.#mismatch);
    if (this.#isOpening) return;
    this.#isOpening = true;
    void openLink(this.#route, this.#identity, () => this.#wantsLink).then((opened) => {
      this.#isOpening = false;
      if (!(opened instanceof Link)) return this.#failToOpen(opened);
      if (!this.#wantsLink) return opened.close();
      this.#idleLinks.push(opened);
      this.#dispatch();
    });
  }

  #failToOpen(cause: Failure): void {
    if (cause.cause === "version-mismatch") this.#mismatch = cause;
    // The links that we have will do, if slowly.
    else if (this.#sent.size > 0) return;
    const stranded = this.#ready.flatMap(({ request }) => this.#calls.get(request.orderKey) ?? []);
    for (const pending of stranded) this.#settle(pending, { acknowledgement: cause });
  }

  #transmit(pending: Pending, link: Link): void {
    const { sequence, request, expiresAt } = pending;
    const { body, policy } = request;
    const deadlineMs = Math.max(0, Math.ceil(expiresAt - this.#route.clock.monotonic()));
    const envelope: Envelope = { sequence, deadlineMs };
    pending.link = link;
    this.#sent.add(pending);
    link.exchange([encodeFrame(JSON.stringify(envelope), body.length), body], (reply) => {
      if (!this.#sent.delete(pending)) return;
      pending.link = undefined;
      const isAnswer = reply !== undefined && (reply.sequence === sequence || !link.isOpen);
      if (isAnswer) this.#idleLinks.push(link);
      else link.close();
      if (isAnswer) this.#settle(pending, reply);
      else if (policy === "SafeReplay") this.#ready.unshift(pending);
      else this.#settle(pending, { acknowledgement: unknownOutcome() });
      this.#dispatch();
    });
  }

  #expireOverdue(): void {
    const now = this.#route.clock.monotonic();
    for (const pending of Array.from(this.#calls.values()).flat()) {
      if (pending.expiresAt > now) this.#alarm.ringBy(pending.expiresAt);
      else this.#expire(pending);
    }
    this.#dispatch();
  }

  #expire(pending: Pending): void {
    const wasSent = this.#sent.delete(pending);
    // Hanging up withdraws the request, unless the broker has begun on it.
    pending.link?.close();
    const acknowledgement =
      wasSent && pending.request.policy === "UnknownOnDisconnect"
        ? unknownOutcome()
        : failure(
            "deadline",
            `the archive broker did not acknowledge within ${Math.round(pending.allowedMs)} ms`,
          );
    this.#settle(pending, { acknowledgement });
  }

  #settle(pending: Pending, reply: Reply): void {
    const queue = this.#calls.get(pending.request.orderKey) ?? [];
    const at = queue.indexOf(pending);
    if (at < 0) return;
    queue.splice(at, 1);
    const waitingAt = this.#ready.indexOf(pending);
    if (waitingAt >= 0) this.#ready.splice(waitingAt, 1);
    if (queue[0] === undefined) this.#calls.delete(pending.request.orderKey);
    else if (at === 0) this.#ready.push(queue[0]);
    pending.answer(reply);
    if (this.#calls.size > 0) return;
    this.#route.transport.releaseProcess();
    while (this.#onDrained.length > 0) this.#onDrained.pop()?.();
  }
}

function requestFor(operation: ArchiveOperation): Request {
  const isUnchanged = operation.operation === "begin_call" && operation.inputAfter === operation.inputBefore;
  const fields = {
    requestId: 0,
    schemaVersion: 1,
    ...operation,
    ...(isUnchanged && { inputAfter: undefined }),
  };
  const body = Buffer.from(JSON.stringify(fields));
  if (body.length > MAX_FRAME_BYTES) throw new Error(`it is past the limit of ${MAX_FRAME_BYTES} bytes`);
  const namesFile = "stdout" in operation || ("fullOutputPath" in operation && !!operation.fullOutputPath);
  return {
    body,
    orderKey: orderKeyOf(operation),
    policy: replayPolicyOf(operation),
    isSlow: namesFile || body.length > BROKER_LIMITS.smallRequestBytes,
  };
}

function unknownOutcome(): Failure {
  return failure(
    "unknown-outcome",
    "the broker's answer was lost, so some or all of the calls may be deleted: " +
      "check `yarp archive stats` before you prune again",
  );
}
