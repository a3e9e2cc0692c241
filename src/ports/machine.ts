/** What `yarp doctor` asks of the machine. */
export interface Machine {
  readonly nodeVersion: string;
  /** Throws if this Node has no SQLite. */
  sqliteVersion(): string;
  /** Throws unless this process could write the file, or make it, with room to spare. Makes nothing. */
  requireWritable(path: string): void;
  /** Runs `use` on the path of an archive in a new private folder, which is then deleted. */
  withScratchArchive<T>(use: (path: string) => Promise<T>): Promise<T>;
}
