import type { Acknowledgement } from "../../ports/archive-writer.ts";
import { flag, integer, record, text } from "./schema-parts.ts";

export interface BrokerStatus {
  readonly version: string;
  readonly pid: number;
  readonly clients: number;
  /** The latest failure that no request was told of, such as a checkpoint's. */
  readonly warning?: string;
}

/** Every frame that the broker sends. Like the hello, the reply to it keeps its shape in every release. */
export interface Valid {
  readonly acknowledgement: Acknowledgement;
  /** Absent from the reply to a hello, and from a failure that ends the connection. */
  readonly sequence?: number;
  /** The request's own, in digits, as it may pass 2^53. */
  readonly requestId?: string;
  readonly status?: BrokerStatus;
}

const success = record(
  { ok: { const: true } },
  {
    archiveRef: text,
    fullOutputSkipped: flag,
    streamsSkipped: flag,
    deletedCalls: integer(0),
    leftover: text,
  },
);
const failure = record({
  ok: { const: false },
  cause: { enum: ["rejected", "deadline", "unavailable", "version-mismatch", "unknown-outcome"] },
  error: text,
});

export const schema = record(
  { acknowledgement: { anyOf: [success, failure] } },
  {
    sequence: integer(1),
    requestId: text,
    status: record({ version: text, pid: integer(0), clients: integer(0) }, { warning: text }),
  },
);
