import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "../../ports/environment.ts";
import type { KeptOutput, SessionFiles } from "../../ports/session-files.ts";
import { isOwn } from "../socket/private-paths.ts";
import { attempt } from "./attempt.ts";

const OUTPUT_SUFFIX = ".output";
const OUTPUT_LIFE_MS = 120_000;
const NOTE_LIFE_MS = 7 * 24 * 3600 * 1000;

export class SessionFolder implements SessionFiles {
  readonly #folder: string;
  readonly #prefix: string;

  constructor({ variables }: Environment, sessionId: string) {
    this.#folder = resolve(variables.TMPDIR || "/tmp", `yarp-sessions-${process.getuid?.()}`);
    this.#prefix = `${sessionId.replace(/[^\w-]/g, "_").slice(0, 100)}.`;
  }

  claim(name: string): boolean {
    return this.#write(name, "", "wx");
  }

  recall(): unknown {
    if (!isOwn(this.#folder, "folder")) return undefined;
    return attempt((): unknown => JSON.parse(readFileSync(this.#path("state"), "utf8")));
  }

  remember(state: unknown): void {
    this.#write("state", JSON.stringify(state), "w");
  }

  outputPlace(): ReturnType<SessionFiles["outputPlace"]> {
    return this.#make() ? { folder: this.#folder, prefix: this.#prefix, suffix: OUTPUT_SUFFIX } : undefined;
  }

  outputs(): KeptOutput[] {
    return this.#entries()
      .filter(({ name }) => name.startsWith(this.#prefix) && name.endsWith(OUTPUT_SUFFIX))
      .map(({ name, ...file }) => ({
        ...file,
        label: name.slice(this.#prefix.length, -OUTPUT_SUFFIX.length),
      }));
  }

  beginningOf({ path }: KeptOutput, bytes: number): string {
    const buffer = Buffer.allocUnsafe(bytes);
    const descriptor = attempt(() => openSync(path, "r"));
    if (descriptor === undefined) return "";
    const length = attempt(() => readSync(descriptor, buffer)) ?? 0;
    closeSync(descriptor);
    return buffer.toString("utf8", 0, length);
  }

  discard({ path }: KeptOutput): void {
    attempt(() => unlinkSync(path));
  }

  sweep(): void {
    for (const { name, path, writtenAtMs } of this.#entries()) {
      // A copy that was cut short has a further suffix.
      const lifeMs = name.includes(OUTPUT_SUFFIX) ? OUTPUT_LIFE_MS : NOTE_LIFE_MS;
      if (Date.now() - writtenAtMs > lifeMs) attempt(() => unlinkSync(path));
    }
  }

  #entries(): { name: string; path: string; writtenAtMs: number }[] {
    const names = isOwn(this.#folder, "folder") ? attempt(() => readdirSync(this.#folder)) : undefined;
    return (names ?? []).flatMap((name) => {
      const path = join(this.#folder, name);
      return attempt(() => ({ name, path, writtenAtMs: lstatSync(path).mtimeMs })) ?? [];
    });
  }

  #path(name: string): string {
    return join(this.#folder, this.#prefix + name);
  }

  #make(): boolean {
    attempt(() => mkdirSync(this.#folder, { mode: 0o700 }));
    return isOwn(this.#folder, "folder");
  }

  #write(name: string, text: string, flag: "w" | "wx"): boolean {
    const write = (): true => (writeFileSync(this.#path(name), text, { flag, mode: 0o600 }), true);
    return this.#make() && attempt(write) === true;
  }
}
