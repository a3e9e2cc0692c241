import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import type { Connection } from "../../ports/transport.ts";
import { messageOf } from "../errors.ts";
import { checked } from "../validation.ts";
import type { Admission, Applicant } from "./admission.ts";
import { validate as validateEnvelope } from "./envelope.validator.cjs";
import { encodeFrame, FrameReader } from "./frames.ts";
import { validate as validateHello } from "./hello.validator.cjs";
import type { Job } from "./job.ts";
import type { PrepareApart, PreparedRequest } from "./large-requests.ts";
import { type BrokerLimits, MAX_FRAME_BYTES, MAX_MESSAGE_BYTES } from "./limits.ts";
import { failure, type Failure, type Hello, parseJson, type Reply } from "./protocol.ts";
import { decodeRequest, type Purpose } from "./requests.ts";

/** What a peer needs of the broker. */
export interface Reception {
  readonly clock: Clock;
  readonly limits: BrokerLimits;
  readonly admission: Admission;
  readonly prepareApart: PrepareApart;
  /** Answers a hello, and says whether requests may follow. */
  greet(peer: Peer, hello: Hello): boolean;
  submit(job: Job): void;
  left(peer: Peer): void;
}

type State =
  /** Reading: the hello, an envelope, or a request up to the point where it needs admission. */
  | "hello"
  | "envelope"
  | "request"
  /** Reading the rest of an admitted request. */
  | "admitted"
  /** Not reading. */
  | "applying"
  | "working"
  | "parked"
  | "closed";

/** The broker's end of one connection. It reads one request, and no more until that is answered. */
export class Peer implements Applicant {
  readonly #connection: Connection;
  readonly #reception: Reception;
  readonly #frames = new FrameReader();
  #state: State = "hello";
  #source = "";
  #purpose: Purpose = "write";
  #sequence = 0;
  #expiresAt = 0;
  #body: Buffer | undefined;
  #preparation: AbortController | undefined;
  #isAdvancing = false;
  #isPaused = false;
  #madeProgress = false;

  constructor(connection: Connection, reception: Reception) {
    this.#connection = connection;
    this.#reception = reception;
    connection.listen({ data: (chunk) => this.#receive(chunk), closed: () => this.close() });
  }

  reply(reply: Reply): void {
    if (this.#state !== "closed") this.#connection.write([encodeFrame(JSON.stringify(reply))]);
  }

  /** With a cause, the client's request fails. Without, the client may replay it. */
  close(cause?: Failure): void {
    if (this.#state === "closed") return;
    if (cause !== undefined) this.reply({ acknowledgement: cause });
    // A request that is being worked on keeps its room until it is done with.
    const isWorking = this.#state === "working";
    this.#state = "closed";
    this.#connection.close();
    this.#preparation?.abort();
    if (!isWorking) this.#reception.admission.leave(this);
    this.#reception.left(this);
  }

  admitted(): void {
    this.#state = "admitted";
    this.#madeProgress = true;
    this.#advance();
  }

  yieldIfStalled(): void {
    if (this.#state === "admitted" && !this.#madeProgress) this.close();
    this.#madeProgress = false;
  }

  #receive(chunk: Uint8Array): void {
    this.#frames.push(chunk);
    this.#madeProgress = true;
    // Pausing only now, and not on admission, lets us notice a waiting client that hangs up.
    if (this.#isReading()) this.#advance();
    else this.#setPaused(true);
  }

  #isReading(): boolean {
    const state = this.#state;
    return state === "envelope" || state === "request" || state === "admitted" || state === "hello";
  }

  #setPaused(isPaused: boolean): void {
    if (isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    if (isPaused) this.#connection.pause();
    else this.#connection.resume();
  }

  #advance(): void {
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    try {
      while (this.#isReading() && this.#step());
      if (this.#isReading()) this.#setPaused(false);
    } catch (error) {
      this.close(failure("rejected", messageOf(error)));
    }
    this.#isAdvancing = false;
  }

  /** False if it needs more bytes. */
  #step(): boolean {
    if (this.#state === "request") return this.#apply();
    const isRequest = this.#state === "admitted";
    const frame = this.#body ?? this.#frames.next(isRequest ? MAX_FRAME_BYTES : MAX_MESSAGE_BYTES);
    if (frame === undefined) return false;
    if (isRequest) this.#submit(frame);
    else if (this.#state === "hello")
      this.#greet(checked(validateHello, parseJson(frame.toString()), "handshake"));
    else {
      const { sequence, deadlineMs } = checked(validateEnvelope, parseJson(frame.toString()), "envelope");
      this.#sequence = sequence;
      this.#expiresAt = this.#reception.clock.monotonic() + deadlineMs;
      this.#state = "request";
    }
    return true;
  }

  #greet(hello: Hello): void {
    this.#source = hello.source;
    this.#purpose = hello.purpose === "ingest" ? "ingest" : "write";
    this.#state = "parked";
    if (this.#reception.greet(this, hello)) this.#state = "envelope";
  }

  #apply(): boolean {
    const length = this.#frames.nextLength(MAX_FRAME_BYTES);
    if (length === undefined) return false;
    // A small request is read first, so that a client that stalls within it has taken nothing.
    if (length <= this.#reception.limits.smallRequestBytes) {
      this.#body = this.#frames.next(MAX_FRAME_BYTES);
      if (this.#body === undefined) return false;
    }
    this.#state = "applying";
    this.#reception.admission.apply(this, length);
    return true;
  }

  #submit(frame: Uint8Array): void {
    this.#body = undefined;
    this.#state = "working";
    const { limits, prepareApart } = this.#reception;
    if (frame.length <= limits.inlineRequestBytes) return this.#handOver(decodeRequest(frame, this.#purpose));
    this.#preparation = new AbortController();
    void prepareApart(frame, this.#purpose, this.#preparation.signal).then((request) => {
      this.#preparation = undefined;
      this.#handOver(request);
    });
  }

  #handOver(request: PreparedRequest): void {
    if ("refusal" in request) return this.#answer(request.refusal, request.requestId);
    this.#reception.submit({
      operation: request.operation,
      prepared: request.prepared,
      source: this.#source,
      sequence: this.#sequence,
      expiresAt: this.#expiresAt,
      isAbandoned: () => this.#state === "closed",
      finish: (acknowledgement) => this.#answer(acknowledgement, request.requestId),
    });
  }

  #answer(acknowledgement: Acknowledgement | undefined, requestId: string | undefined): void {
    if (acknowledgement === undefined) this.close();
    else this.reply({ acknowledgement, sequence: this.#sequence, requestId });
    this.#reception.admission.leave(this);
    if (this.#state === "closed") return;
    this.#state = "envelope";
    this.#advance();
  }
}
