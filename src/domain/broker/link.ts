import type { Clock } from "../../ports/clock.ts";
import type { Connection, Transport } from "../../ports/transport.ts";
import { messageOf } from "../errors.ts";
import { checked } from "../validation.ts";
import { encodeFrame, FrameReader } from "./frames.ts";
import { MAX_MESSAGE_BYTES, START_MS } from "./limits.ts";
import { failure, type Failure, HANDSHAKE_SCHEMA, type Hello, parseJson, type Reply } from "./protocol.ts";
import { validate } from "./reply.validator.cjs";

/** How a client reaches one archive's broker. */
export interface Route {
  readonly transport: Transport;
  readonly clock: Clock;
  readonly version: string;
}

/** A client's end of one connection: one message out, one reply back. */
export class Link {
  readonly #connection: Connection;
  readonly #frames = new FrameReader();
  #isOpen = true;
  #onReply: ((reply?: Reply) => void) | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.listen({ data: (chunk) => this.#receive(chunk), closed: () => this.close() });
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Calls back once: with the reply, or with nothing if the connection ends first. */
  exchange(parts: readonly Uint8Array[], onReply: (reply?: Reply) => void): void {
    if (!this.#isOpen) return onReply();
    this.#onReply = onReply;
    this.#connection.write(parts);
  }

  close(lastWord?: Reply): void {
    this.#isOpen = false;
    this.#connection.close();
    this.#deliver(lastWord);
  }

  #receive(chunk: Uint8Array): void {
    this.#frames.push(chunk);
    while (this.#isOpen) {
      let reply: Reply;
      try {
        const frame = this.#frames.next(MAX_MESSAGE_BYTES);
        if (frame === undefined) return;
        reply = checked(validate, parseJson(frame.toString()), "reply from the archive broker");
      } catch (error) {
        reply = { acknowledgement: failure("unavailable", messageOf(error)) };
      }
      if (!reply.acknowledgement.ok && reply.sequence === undefined) this.close(reply);
      else this.#deliver(reply);
    }
  }

  #deliver(reply: Reply | undefined): void {
    const onReply = this.#onReply;
    this.#onReply = undefined;
    onReply?.(reply);
  }
}

export type Introduction = Pick<Hello, "source" | "purpose" | "mayReplace">;

export function shakeHands(link: Link, route: Route, introduction: Introduction): Promise<Reply | undefined> {
  const { version, transport } = route;
  const hello: Hello = { schema: HANDSHAKE_SCHEMA, version, archive: transport.archive(), ...introduction };
  return new Promise((resolve) => link.exchange([encodeFrame(JSON.stringify(hello))], resolve));
}

/** Connects, starting a broker if there is none, for as long as `isWanted`. It keeps no process alive. */
export function openLink(
  route: Route,
  client: Omit<Introduction, "mayReplace">,
  isWanted: () => boolean,
): Promise<Link | Failure> {
  const { transport, clock } = route;
  const late = failure("unavailable", `the archive broker did not answer within ${START_MS / 1000} s`);
  let isLate = false;
  let link: Link | undefined;

  async function activate(): Promise<Link | Failure> {
    for (let starts = 0; !isLate && isWanted();) {
      const connection = await transport.connect();
      if (connection === undefined) {
        if (!isLate && isWanted() && (await transport.start())) starts += 1;
        continue;
      }
      link = new Link(connection);
      // When our own start gives another version twice, the files on disk are no longer ours.
      const reply = isLate ? undefined : await shakeHands(link, route, { ...client, mayReplace: starts < 2 });
      if (reply?.acknowledgement.ok) return link;
      link.close();
      if (reply?.acknowledgement.ok === false) return reply.acknowledgement;
    }
    return late;
  }

  return new Promise((resolve) => {
    const giveUp = (): void => {
      isLate = true;
      link?.close();
      resolve(late);
    };
    const cancel = clock.after(START_MS, giveUp, { background: true });
    void activate()
      .catch((error: unknown) => failure("unavailable", messageOf(error)))
      .then(resolve)
      .then(cancel);
  });
}
