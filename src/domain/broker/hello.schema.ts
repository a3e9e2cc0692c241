import { flag, record, text } from "./schema-parts.ts";

/** A client's first frame. Every release must keep this shape, so that any two can tell their versions. */
export interface Valid {
  readonly schema: "yarp.archive-broker.v1";
  readonly version: string;
  /** The canonical path. */
  readonly archive: string;
  /** Names the client across its connections. Its sequence numbers count within this name. */
  readonly source: string;
  /** `ingest` may send only the six operations of `yarp archive ingest`. */
  readonly purpose: "write" | "ingest" | "status" | "stop";
  /** The client could start a broker of its own version, were this one to leave. */
  readonly mayReplace: boolean;
}

export const schema = record({
  schema: { const: "yarp.archive-broker.v1" },
  version: { type: "string", pattern: "^[\\w.+-]{1,64}$" },
  archive: text,
  source: { type: "string", pattern: "^[\\w-]{1,64}$" },
  purpose: { enum: ["write", "ingest", "status", "stop"] },
  mayReplace: flag,
});
