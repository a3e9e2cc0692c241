import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "../../ports/environment.ts";
import type { KeptOutput, OutputPlace, SessionFiles } from "../../ports/session-files.ts";
import { attempt } from "./attempt.ts";
import { isOwn } from "./private-paths.ts";

const OUTPUT_SUFFIX = ".output";
const OUTPUT_LIFE_MS = 120_000;
const NOTE_LIFE_MS = 7 * 24 * 3600 * 1000;

const folderIn = ({ variables }: Environment): string =>
  resolve(variables.TMPDIR || "/tmp", `yarp-sessions-${process.getuid?.()}`);

/** A shell that is still open loses its permit by this, and leaves no more outputs. */
export function removeSessionFolder(environment: Environment): void {
  const folder = folderIn(environment);
  if (isOwn(folder, "folder")) attempt(() => rmSync(folder, { recursive: true }));
}

export class SessionFolder implements SessionFiles {
  readonly #folder: string;
  readonly #prefix: string;

  constructor(environment: Environment, sessionId: string) {
    this.#folder = folderIn(environment);
    this.#prefix = `${sessionId.replace(/[^\w-]/g, "_").slice(0, 100)}.`;
  }

  claim(name: string): boolean {
    return this.#write(name, "", "wx");
  }

  recall(): unknown[] {
    if (!isOwn(this.#folder, "folder")) return [];
    const lines = attempt(() => readFileSync(this.#path("notes"), "utf8").split("\n")) ?? [];
    return lines.flatMap((line) => attempt((): unknown => JSON.parse(line)) ?? []);
  }

  remember(note: unknown): void {
    this.#write("notes", `${JSON.stringify(note)}\n`, "a");
  }

  outputPlace(): OutputPlace | undefined {
    if (!this.#make()) return undefined;
    return {
      folder: this.#folder,
      prefix: this.#prefix,
      suffix: OUTPUT_SUFFIX,
      permit: this.#path("permit"),
    };
  }

  permitOutputs(isPermitted: boolean): void {
    if (isPermitted) this.#write("permit", "", "w");
    else if (isOwn(this.#folder, "folder")) attempt(() => unlinkSync(this.#path("permit")));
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

  #write(name: string, text: string, flag: "a" | "w" | "wx"): boolean {
    const write = (): true => (writeFileSync(this.#path(name), text, { flag, mode: 0o600 }), true);
    return this.#make() && attempt(write) === true;
  }
}
