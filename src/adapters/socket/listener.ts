import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOCK_WAIT_MS } from "../../domain/broker/limits.ts";
import { YarpError } from "../../domain/errors.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Connection, Listener, ListenerEvents } from "../../ports/transport.ts";
import { PRIVATE_FILE } from "../sqlite/privacy.ts";
import { addressFile, canonicalPath, lifetimeLockFile, publishAddress, readAddress } from "./address.ts";
import { acceptedConnection, connectTo } from "./connection.ts";
import { type Lock, tryLock } from "./lock.ts";
import { isOwn } from "../fs/private-paths.ts";
import { newSocketPath } from "./runtime-folder.ts";

const RETRY_MS = 10;
const BACKLOG = 1024;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/** Makes this process an archive's broker, unless another is and can be reached. The folder must exist. */
export async function claimArchive(path: string, environment: Environment): Promise<Listener | undefined> {
  const archive = canonicalPath(path);
  const lock = await takeLifetimeLock(archive);
  if (lock === undefined) return undefined;
  const server = createServer();
  try {
    const socket = newSocketPath(archive, environment);
    const listener = listenerOver(server, archive, socket, lock);
    await once(server.listen({ path: socket, backlog: BACKLOG }), "listening");
    chmodSync(socket, PRIVATE_FILE);
    publishAddress(archive, socket);
    return listener;
  } catch (error) {
    server.close();
    lock.release();
    throw error;
  }
}

/** Waits for a broker that is leaving, or that has yet to publish its address. */
async function takeLifetimeLock(archive: string): Promise<Lock | undefined> {
  const file = lifetimeLockFile(archive);
  for (const giveUpAt = process.uptime() + LOCK_WAIT_MS / 1000; process.uptime() < giveUpAt;) {
    const lock = tryLock(file);
    if (lock !== undefined) return lock;
    const rival = await connectTo(readAddress(archive));
    rival?.close();
    if (rival !== undefined) return undefined;
    await sleep(RETRY_MS);
  }
  throw new YarpError(
    "io",
    `another process holds ${file} but takes no connections from here; if it is a broker, ${addressFile(archive)} has its process id`,
  );
}

function listenerOver(server: Server, archive: string, socket: string, lock: Lock): Listener {
  const early: Connection[] = [];
  let events: ListenerEvents = { connection: (connection) => early.push(connection), interrupted() {} };
  const interrupted = (): void => events.interrupted();
  const isPublished = (): boolean => readAddress(archive) === socket;
  server.on("connection", (accepted) => events.connection(acceptedConnection(accepted)));
  // A failed accept, for want of descriptors, costs only that client its connection.
  server.on("error", () => {});
  return {
    archive,
    pid: process.pid,
    listen(given) {
      events = given;
      for (const connection of early.splice(0)) events.connection(connection);
      for (const signal of SIGNALS) process.once(signal, interrupted);
    },
    holdsLock: () => lock.isHeld(),
    isReachable: () => isPublished() && isOwn(dirname(socket), "folder") && isOwn(socket, "socket"),
    close() {
      server.close();
      for (const signal of SIGNALS) process.off(signal, interrupted);
      try {
        if (isPublished()) rmSync(addressFile(archive));
      } catch {
        // An address that leads nowhere does no harm.
      }
    },
    unlock: () => lock.release(),
  };
}
