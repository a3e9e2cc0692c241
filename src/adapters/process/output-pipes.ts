import { spawn, spawnSync } from "node:child_process";
import { constants, fstatSync, openSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import type { StreamName } from "../../domain/archive/model.ts";
import type { OutputSink } from "../../ports/launcher.ts";

const SYSTEM_TOOLS = { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" };
/** After the program has ended, its background processes have this long to fall quiet, and to finish. */
const QUIET_MS = 100;
const LINGER_MS = 1000;

export interface Pipe {
  readonly readEnd: number;
  readonly writeEnd: number;
}

/**
 * Node's own "pipes" are sockets, with which Linux refuses `echo > /dev/stderr`.
 * Undefined where real ones cannot be made, or where the child would have had sockets without us too.
 */
export function realPipes(pathFor: (stream: StreamName) => string): Pipe[] | undefined {
  if (process.platform !== "linux" || (fstatSync(1).isSocket() && fstatSync(2).isSocket())) return undefined;
  const paths: string[] = [];
  try {
    paths.push(pathFor("stdout"), pathFor("stderr"));
    spawnSync("mkfifo", ["-m", "600", ...paths], { stdio: "ignore", env: SYSTEM_TOOLS });
    return paths.map((path) => ({
      readEnd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writeEnd: openSync(path, constants.O_WRONLY),
    }));
  } catch {
    return undefined;
  } finally {
    for (const path of paths) rmSync(path, { force: true });
  }
}

/** Feeds a sink from a child's two streams. */
export class OutputReader {
  readonly #open = new Map<StreamName, Socket>();
  #chunks = 0;
  #onClosed = (): void => {};

  constructor(streams: Readonly<Record<StreamName, Socket>>, sink: OutputSink) {
    for (const name of ["stdout", "stderr"] as const) {
      const stream = streams[name];
      this.#open.set(name, stream);
      stream.on("data", (chunk: Buffer) => {
        this.#chunks += 1;
        if (!sink(name, chunk)) stream.destroy();
      });
      stream
        .on("error", () => {})
        .on("close", () => {
          this.#open.delete(name);
          if (this.#open.size === 0) this.#onClosed();
        });
    }
  }

  /** Reads what is left once the program has ended. False if a background process still holds a stream. */
  async drain(): Promise<boolean> {
    for (let waited = 0, seen = -1; waited < LINGER_MS && seen !== this.#chunks; waited += QUIET_MS) {
      if (this.#open.size === 0) return true;
      seen = this.#chunks;
      await new Promise<void>((resolve) => {
        // A late timer runs before pending reads do, so those get one more turn.
        const timer = setTimeout(() => setImmediate(resolve), QUIET_MS);
        this.#onClosed = () => resolve(clearTimeout(timer));
      });
    }
    const held = [...this.#open];
    for (const [name, stream] of held) handOver(name, stream);
    return held.length === 0;
  }
}

// A closed pipe would kill the background process at its next line, so `cat` reads on for as long as it lives.
// Only a terminal gets that output: a reader of our own pipe would wait for it.
function handOver(name: StreamName, stream: Socket): void {
  const ours = name === "stdout" ? 1 : 2;
  const onward = process.getBuiltinModule("node:tty").isatty(ours) ? ours : "ignore";
  try {
    spawn("cat", [], { stdio: [stream, onward, "ignore"], env: SYSTEM_TOOLS, cwd: "/", detached: true })
      .on("error", () => {})
      .unref();
  } catch {
    // The result does not depend on it.
  }
  stream.destroy();
}
