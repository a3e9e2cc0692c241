import type { PastCall } from "../../ports/transcripts.ts";
import type { Request, TranscriptEvent } from "./format.ts";

/** A request with this many others after it is taken never to have been answered. */
const MAX_WAITING = 256;

interface Slot {
  readonly request?: Request;
  call?: PastCall;
}

/** Joins answers to their requests, and gives out the calls in the order requested. */
export class Pairing {
  readonly #slots = new Map<string | symbol, Slot>();
  #workingDirectory: string | undefined;

  take(event: TranscriptEvent): void {
    if (event.kind === "directory") {
      this.#workingDirectory = event.path;
      return;
    }
    const waiting = event.id === undefined ? undefined : this.#slots.get(event.id);
    if (event.kind === "request") {
      this.#slots.set(event.id, { ...waiting, request: event.request });
      return;
    }
    const call = { ...event.call(waiting?.request), workingDirectory: this.#workingDirectory };
    if (waiting === undefined) this.#slots.set(Symbol(), { call });
    else waiting.call = call;
  }

  *ready(mayWait = MAX_WAITING): Generator<PastCall> {
    for (const [id, { call }] of this.#slots) {
      if (call === undefined && this.#slots.size <= mayWait) return;
      this.#slots.delete(id);
      if (call !== undefined) yield call;
    }
  }
}
