import type { Socket } from "node:net";
import { START_MS } from "../../domain/broker/limits.ts";
import { messageOf, YarpError } from "../../domain/errors.ts";
import type { Environment, Installation } from "../../ports/environment.ts";
import type { Connection, Transport } from "../../ports/transport.ts";
import { canonicalPath, makeFolderFor, readAddress, startupLockFile } from "./address.ts";
import { connectTo } from "./connection.ts";
import { type Lock, tryLock } from "./lock.ts";

const POLL_MS = 8;
/** The startup lock only spares us a herd of brokers, so a holder that is suspended is not waited for. */
const PATIENCE_MS = 1000;
const DAY_MS = 86_400_000;
const MAX_REASON_CHARS = 1000;
/** Only a collection frees a zstd context, so rare collections would cost the broker 60 MB. */
export const SMALL_NURSERY = "--max-semi-space-size=2";

export class SocketTransport implements Transport {
  readonly #path: string;
  readonly #installation: Installation;
  readonly #environment: Environment;
  #archive: string;
  #triedAddress: string | undefined;
  #anchor: NodeJS.Timeout | undefined;

  constructor(archivePath: string, installation: Installation, environment: Environment) {
    this.#path = this.#archive = archivePath;
    this.#installation = installation;
    this.#environment = environment;
  }

  archive(): string {
    return this.#archive;
  }

  holdProcess(): void {
    (this.#anchor ??= setInterval(() => {}, DAY_MS)).ref();
  }

  releaseProcess(): void {
    this.#anchor?.unref();
  }

  async connect(): Promise<Connection | undefined> {
    this.#archive = canonicalPath(this.#path);
    this.#triedAddress = readAddress(this.#archive);
    return connectTo(this.#triedAddress);
  }

  async start(): Promise<boolean> {
    const archive = this.#archive;
    const hasNewAddress = (): boolean => readAddress(archive) !== this.#triedAddress;
    makeFolderFor(archive);
    let lock: Lock | undefined = tryLock(startupLockFile(archive));
    try {
      for (let waitedMs = 0; !lock && waitedMs < PATIENCE_MS && !hasNewAddress(); waitedMs += POLL_MS) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS).unref());
        lock = tryLock(startupLockFile(archive));
      }
      return !hasNewAddress() && (await this.#launch(archive));
    } finally {
      lock?.release();
    }
  }

  /** The broker writes a line to stdout when it is ready, or to stderr why it is not. */
  #launch(archive: string): Promise<boolean> {
    const { node, executable } = this.#installation;
    // The agent's own flags, such as a debugger's or a preloaded script, are not meant for us.
    const { NODE_OPTIONS: _, ...env } = this.#environment.variables;
    const child = process
      .getBuiltinModule("node:child_process")
      .spawn(node, [SMALL_NURSERY, executable, "archive", "broker", "--archive", archive], {
        cwd: "/",
        detached: true,
        env,
        stdio: ["ignore", "pipe", "pipe"],
      });
    const pipes = [child.stdout, child.stderr] as (Partial<Socket> | undefined)[];
    let timer: NodeJS.Timeout | undefined;
    return new Promise<boolean>((resolve, reject) => {
      let said = "";
      const fail = (why: string): void =>
        reject(new YarpError("io", `cannot start the archive broker: ${why}`));
      child.on("error", (error) => fail(messageOf(error)));
      child.on("close", (code) => {
        // One that was killed is started again. One that gave up would give up again.
        if (code === 0 || code === null) resolve(false);
        else fail(reasonIn(said) ?? `it exited with code ${code}`);
      });
      child.stdout.once("data", () => resolve(true));
      child.stderr.on(
        "data",
        (chunk: Buffer) => (said = (said + chunk.toString()).slice(0, MAX_REASON_CHARS)),
      );
      timer = setTimeout(resolve, START_MS, false).unref();
      child.unref();
      for (const pipe of pipes) pipe?.unref?.();
    }).finally(() => {
      clearTimeout(timer);
      for (const pipe of pipes) pipe?.destroy?.();
    });
  }
}

/** Our own line, else the headline of Node's report. */
function reasonIn(stderr: string): string | undefined {
  return /^yarp: (.+)/m.exec(stderr)?.[1] ?? /^\w*Error.+/m.exec(stderr)?.[0] ?? /.+/.exec(stderr)?.[0];
}
