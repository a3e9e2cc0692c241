import { join } from "node:path";
import { frameHeader } from "../../domain/broker/frames.ts";
import type { PrepareApart, PreparedRequest } from "../../domain/broker/large-requests.ts";
import { failure } from "../../domain/broker/protocol.ts";
import { messageOf } from "../../domain/errors.ts";
import type { Installation } from "../../ports/environment.ts";

/** A process and not a thread: a thread that opened one of the archive's files would drop the broker's locks. */
export function prepareInChild({ node, root }: Installation): PrepareApart {
  return (frame, purpose, signal) =>
    new Promise<PreparedRequest>((resolve, reject) => {
      const child = process
        .getBuiltinModule("node:child_process")
        .spawn(node, [join(root, "dist/preparing-child.cjs"), purpose], {
          signal,
          serialization: "advanced",
          stdio: ["pipe", "ignore", "ignore", "ipc"],
        });
      child.on("message", (request) => resolve(request as PreparedRequest));
      child.on("error", reject);
      child.on("close", (code, killedBy) => reject(new Error(`its process ended with ${killedBy ?? code}`)));
      child.stdin?.on("error", () => {}).write(frameHeader(frame.length));
      child.stdin?.end(frame);
    }).catch((error: unknown) => ({
      requestId: undefined,
      refusal: failure("rejected", `cannot prepare a request of ${frame.length} bytes: ${messageOf(error)}`),
    }));
}
