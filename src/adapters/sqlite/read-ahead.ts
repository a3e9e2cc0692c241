/** Fetching, unpacking and verifying payloads is nearly half of a long walk, so a second thread does it meanwhile. */
import { existsSync } from "node:fs";
import type { MessagePort } from "node:worker_threads";
import type { ArchivedCall, CallFilter, CallOrder, Snapshot } from "../../ports/archive-reader.ts";
import type { ReadAheadData, VerifiedPayloads } from "./read-ahead-thread.ts";
import { digestsOf, inputAndResults, SqliteReader } from "./reader.ts";

/** A shorter walk is over before a thread has paid for its start. */
const CALLS_READ_ALONE = 2000;
const PAGES_AHEAD = 4;
/** A thread that takes longer over a page has failed, and the walk goes on without it. */
const MOST_WAIT_MS = 5000;

class Helper {
  readonly #threads = process.getBuiltinModule("node:worker_threads");
  readonly #answers = new Int32Array(new SharedArrayBuffer(4));
  readonly #port: MessagePort;
  #hasFailed = false;

  constructor(program: string, path: string) {
    const { port1, port2 } = new this.#threads.MessageChannel();
    const workerData: ReadAheadData = { path, port: port2, answers: this.#answers };
    // Each zstd context is freed only when the young generation is collected.
    const resourceLimits = { maxYoungGenerationSizeMb: 4 };
    new this.#threads.Worker(program, { workerData, transferList: [port2], resourceLimits })
      .on("error", () => {})
      .unref();
    this.#port = port1;
  }

  ask(digests: readonly string[]): void {
    if (!this.#hasFailed) this.#port.postMessage(digests);
  }

  /** The answer to the oldest question. */
  take(): VerifiedPayloads | undefined {
    while (!this.#hasFailed) {
      const answered = Atomics.load(this.#answers, 0);
      const received = this.#threads.receiveMessageOnPort(this.#port);
      if (received !== undefined) return received.message as VerifiedPayloads;
      this.#hasFailed = Atomics.wait(this.#answers, 0, answered, MOST_WAIT_MS) === "timed-out";
    }
    return undefined;
  }

  /** The thread ends with its port. */
  close(): void {
    this.#port.close();
  }
}

export class ReadAheadReader extends SqliteReader {
  readonly #startHelper: () => Helper | undefined;
  readonly #verified = new Map<string, Uint8Array>();

  /** `program` is the built read-ahead-thread.ts. While a build or an upgrade has taken it away, a walk is only slower. */
  constructor(path: string, program: string) {
    super(path);
    this.#startHelper = () => (existsSync(program) ? new Helper(program, path) : undefined);
  }

  override *calls(filter: CallFilter, order: CallOrder, wanted = inputAndResults): Generator<ArchivedCall> {
    const waiting: { page: ArchivedCall[]; digests: string[] }[] = [];
    let [helper, seen]: [Helper | undefined, number] = [undefined, 0];
    const next = (): ArchivedCall[] => {
      const { page, digests } = waiting.shift() as (typeof waiting)[number];
      this.#keep(digests, helper?.take());
      return page;
    };
    try {
      for (const page of this.pages(filter, order)) {
        const digests = digestsOf(page, wanted);
        if ((seen += page.length) <= CALLS_READ_ALONE) {
          this.fetchAhead(digests);
          yield* page;
          continue;
        }
        (helper ??= this.#startHelper())?.ask(digests);
        if (waiting.push({ page, digests }) > PAGES_AHEAD) yield* next();
      }
      while (waiting.length > 0) yield* next();
    } finally {
      // Node aborts if the process ends while a thread is setting up zstd, so the thread is left idle.
      for (const _unread of waiting) helper?.take();
      helper?.close();
    }
  }

  /** What the thread left out, being large or damaged, is read as usual. */
  override bytes(snapshot: Snapshot): Uint8Array {
    return this.#verified.get(snapshot.digest) ?? super.bytes(snapshot);
  }

  #keep(digests: readonly string[], answer: VerifiedPayloads | undefined): void {
    this.#verified.clear();
    if (answer === undefined) return this.fetchAhead(digests);
    const { ends, bytes } = answer;
    answer.digests.forEach((digest, at) =>
      this.#verified.set(digest, bytes.subarray(ends[at - 1] ?? 0, ends[at])),
    );
  }
}
