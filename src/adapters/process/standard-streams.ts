import { readSync, writeSync } from "node:fs";
import { codeOf, messageOf, YarpError } from "../../domain/errors.ts";
import { type Output, OutputClosed, type Terminal } from "../../ports/terminal.ts";

const CHUNK_BYTES = 64 * 1024;

// Writes go to the descriptor, as setting up `process.stdout` costs more than most of our commands.
function output(descriptor: number): Output {
  const isTerminal = (): boolean => process.getBuiltinModule("node:tty").isatty(descriptor);
  return {
    write(data) {
      const bytes = typeof data === "string" ? Buffer.from(data) : data;
      for (let written = 0; written < bytes.length;) written += writeSome(descriptor, bytes, written);
    },
    isTerminal,
    columns: () =>
      (isTerminal() && (descriptor === 1 ? process.stdout : process.stderr).columns) || undefined,
  };
}

function writeSome(descriptor: number, bytes: Uint8Array, offset: number): number {
  try {
    return writeSync(descriptor, bytes, offset);
  } catch (error) {
    const code = codeOf(error);
    if (code === "EPIPE" || code === "ECONNRESET") throw new OutputClosed();
    if (code !== "EAGAIN") throw new YarpError("io", `cannot write output: ${messageOf(error)}`);
    // A parent may hand us a non-blocking pipe: give its reader a moment.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    return 0;
  }
}

// Reads too, until the input turns out to be non-blocking.
async function* input(): AsyncGenerator<Uint8Array, void> {
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    let bytes: number;
    try {
      bytes = readSync(0, chunk);
    } catch (error) {
      if (codeOf(error) === "EAGAIN") return yield* process.stdin as AsyncIterable<Uint8Array, void>;
      throw new YarpError("io", `cannot read input: ${messageOf(error)}`);
    }
    if (bytes === 0) return;
    yield chunk.subarray(0, bytes);
  }
}

export function standardStreams(): Terminal {
  return { stdout: output(1), stderr: output(2), stdin: input };
}
