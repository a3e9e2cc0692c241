/** What the process was started with. Nothing else reads these from `process`. */
export interface Environment {
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly workingDirectory: string;
}

/** Where this copy of YARP is. */
export interface Installation {
  readonly version: string;
  readonly root: string;
  /** The `yarp` script, to be run by `node`. */
  readonly executable: string;
  /** Holds only a `yarp` that runs under `$YARP_NODE`: the folder to put on an agent's PATH. */
  readonly shellFolder: string;
  /** This Node, or the one on PATH inside a host that runs on Bun. */
  readonly node: string;
}
