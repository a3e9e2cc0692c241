import { fstatSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";

const CHUNK_BYTES = 128 * 1024;

type Step = IteratorResult<Uint8Array, undefined>;

/**
 * Standard input, in chunks that are valid only until the next is asked for. A pipe is read into two
 * buffers by turns: `process.stdin` allocates for each chunk, which doubles a bridge's cost for each frame.
 */
export function borrowedInput(): AsyncIterable<Uint8Array> {
  const input = fstatSync(0);
  return input.isFIFO() || input.isSocket() ? { [Symbol.asyncIterator]: readPipe } : process.stdin;
}

function readPipe(): AsyncIterator<Uint8Array> {
  const buffers = [Buffer.allocUnsafe(CHUNK_BYTES), Buffer.allocUnsafe(CHUNK_BYTES)] as [Buffer, Buffer];
  const end: Step = { done: true, value: undefined };
  let waiter: ((step: Step) => void) | undefined;
  let early: Step | undefined;
  let hasEnded = false;

  const onread = {
    buffer: () => buffers.reverse()[0],
    callback(bytes: number, buffer: Uint8Array): boolean {
      const step = { done: false, value: buffer.subarray(0, bytes) } as const;
      // With the other buffer still lent, reading must pause.
      if (waiter === undefined) early = step;
      else waiter(step);
      waiter = undefined;
      return early === undefined;
    },
  };
  const socket = new Socket({ fd: 0, writable: false, onread } as SocketConstructorOpts);
  // A parent that dies resets the connection, which is one more way for the input to end.
  socket.on("error", () => {}).resume();
  socket.on("close", () => {
    hasEnded = true;
    waiter?.(end);
  });

  return {
    next() {
      const step = early ?? (hasEnded ? end : undefined);
      if (step === undefined) return new Promise((resolve) => (waiter = resolve));
      early = undefined;
      socket.resume();
      return Promise.resolve(step);
    },
    return() {
      socket.destroy();
      return Promise.resolve(end);
    },
  };
}
