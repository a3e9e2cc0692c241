import { type MessagePort, workerData } from "node:worker_threads";
import { SqliteReader } from "./reader.ts";

export interface ReadAheadData {
  readonly path: string;
  /** Takes lists of digests, and answers each with `VerifiedPayloads`. */
  readonly port: MessagePort;
  /** Counts the answers, so that a walk can wait for one without leaving its turn. */
  readonly answers: Int32Array;
}

export interface VerifiedPayloads {
  /** The digests whose content is in `bytes`, in order, and where each ends. */
  readonly digests: readonly string[];
  readonly ends: readonly number[];
  readonly bytes: Uint8Array;
}

const MOST_ANSWER_BYTES = 8 * 1024 ** 2;

function verifiedPayloads(reader: SqliteReader, wanted: readonly string[]): VerifiedPayloads {
  const [digests, ends, contents]: [string[], number[], Uint8Array[]] = [[], [], []];
  let total = 0;
  try {
    reader.fetchAhead(wanted);
    for (const digest of wanted) {
      const snapshot = { digest, completeness: null };
      if (total + reader.byteLength(snapshot) > MOST_ANSWER_BYTES) continue;
      const content = reader.bytes(snapshot);
      digests.push(digest);
      ends.push((total += content.length));
      contents.push(content);
    }
  } catch {
    // The walk reads the rest itself, and so meets the fault where it can report it.
  }
  const bytes = new Uint8Array(total);
  contents.forEach((content, at) => bytes.set(content, ends[at - 1] ?? 0));
  return { digests, ends, bytes };
}

/** The program of the thread that `ReadAheadReader` starts. */
export function main(): void {
  const { path, port, answers } = workerData as ReadAheadData;
  const reader = new SqliteReader(path);
  port.on("close", () => reader.close());
  port.on("message", (digests: string[]) => {
    const answer = verifiedPayloads(reader, digests);
    port.postMessage(answer, [answer.bytes.buffer as ArrayBuffer]);
    Atomics.add(answers, 0, 1);
    Atomics.notify(answers, 0);
  });
}
