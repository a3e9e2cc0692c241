import { type ArchiveStore, StoreBusy } from "../../ports/archive-store.ts";
import type { Clock } from "../../ports/clock.ts";
import type { Listener } from "../../ports/transport.ts";
import { messageOf } from "../errors.ts";
import { encodeFrame } from "./frames.ts";
import { LOCK_WAIT_MS } from "./limits.ts";
import { failure, type Reply } from "./protocol.ts";

const RETRY_MS = 20;

/** Opens the archive for a new broker. If it cannot, the clients that are already waiting are told why. */
export async function openForBroker(
  listener: Listener,
  open: (archive: string) => Promise<ArchiveStore>,
  clock: Clock,
): Promise<ArchiveStore> {
  const pause = (): Promise<void> => new Promise((resolve) => clock.after(RETRY_MS, resolve));
  for (const giveUpAt = clock.monotonic() + LOCK_WAIT_MS; ; await pause()) {
    try {
      return await open(listener.archive);
    } catch (error) {
      if (error instanceof StoreBusy && clock.monotonic() < giveUpAt) continue;
      turnAway(listener, { acknowledgement: failure("unavailable", messageOf(error)) });
      await pause();
      listener.close();
      listener.unlock();
      throw error;
    }
  }
}

function turnAway(listener: Listener, reply: Reply): void {
  listener.listen({
    connection(connection) {
      const answer = (): void => {
        connection.write([encodeFrame(JSON.stringify(reply))]);
        connection.close();
      };
      connection.listen({ data: answer, closed() {} });
    },
    interrupted() {},
  });
}
