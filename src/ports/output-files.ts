/** Files in which a host, or a killed `yarp run`, left a tool's output. */
export interface OutputFiles {
  /** Undefined unless a regular file is there. */
  size(path: string): number | undefined;
  slice(path: string, offset: number, length: number): Uint8Array;
  /** Other work gets a turn between two chunks. A chunk is valid until the next is asked for. */
  chunks(path: string): AsyncIterable<Uint8Array>;
}
