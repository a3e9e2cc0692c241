import { connect, type Socket } from "node:net";
import { dirname } from "node:path";
import { codeOf, messageOf, YarpError } from "../../domain/errors.ts";
import type { Connection } from "../../ports/transport.ts";
import { isOwn } from "../fs/private-paths.ts";

const REPLY_BYTES = 1024;

export function acceptedConnection(socket: Socket): Connection {
  const connection = connectionOver(socket, (onData) => socket.on("data", onData));
  // Replies back up only for a client that sends without reading, and would then pile up without end.
  return {
    ...connection,
    write: (parts) => (socket.writableLength > 0 ? connection.close() : connection.write(parts)),
  };
}

function connectionOver(socket: Socket, read: (onData: (chunk: Uint8Array) => void) => void): Connection {
  // Every error ends in `close`.
  socket.on("error", () => {});
  return {
    listen(events) {
      read((chunk) => events.data(chunk));
      if (socket.closed) process.nextTick(() => events.closed());
      else socket.on("close", () => events.closed());
    },
    write(parts) {
      if (parts.length === 1) return void socket.write(parts[0] as Uint8Array);
      socket.cork();
      for (const part of parts) socket.write(part);
      socket.uncork();
    },
    pause: () => void socket.pause(),
    resume: () => void socket.resume(),
    close: () => void socket.destroy(),
  };
}

/** Undefined if nobody listens there, or if someone else could. The socket keeps no process alive. */
export function connectTo(path: string | undefined): Promise<Connection | undefined> {
  if (path === undefined || !isOwn(dirname(path), "folder") || !isOwn(path, "socket")) {
    return Promise.resolve(undefined);
  }
  return new Promise((resolve, reject) => {
    // The broker never speaks first, so nothing is read before there is a listener.
    let onData = (_chunk: Uint8Array): void => {};
    const buffer = new Uint8Array(REPLY_BYTES);
    const callback = (bytes: number): boolean => (onData(buffer.subarray(0, bytes)), true);
    const socket = connect({ path, onread: { buffer, callback } }).unref();
    socket.once("connect", () => resolve(connectionOver(socket, (listener) => (onData = listener))));
    socket.once("error", (error) => {
      if (["ENOENT", "ECONNREFUSED", "ECONNRESET", "EAGAIN"].includes(codeOf(error) ?? ""))
        resolve(undefined);
      else reject(new YarpError("io", `cannot reach the archive broker: ${messageOf(error)}`));
    });
  });
}
