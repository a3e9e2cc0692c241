import { MAX_DEADLINE_MS } from "./limits.ts";
import { integer, record } from "./schema-parts.ts";

/** The frame ahead of each request's own, which can therefore be passed on as it came. */
export interface Valid {
  /** With the client's source it names the request, also when it is sent again. The reply repeats it. */
  readonly sequence: number;
  /** What is left of the request's one deadline. */
  readonly deadlineMs: number;
}

export const schema = record({ sequence: integer(1), deadlineMs: integer(0, MAX_DEADLINE_MS) });
