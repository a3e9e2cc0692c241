/** The files of rule packs. Each read throws a `YarpError` whose message is the cause alone. */
export interface PackFiles {
  /** A regular file of at most `maxBytes`. */
  read(path: string, maxBytes: number): Uint8Array;
  /** The same for a file below `folder`, reached by no symbolic link. Undefined when it is absent. */
  readInside(folder: string, relativePath: string, maxBytes: number): Uint8Array | undefined;
  /** Replaces a file whole or not at all. */
  write(path: string, bytes: Uint8Array): void;
  sha256(...parts: readonly (Uint8Array | string)[]): Buffer;
}
