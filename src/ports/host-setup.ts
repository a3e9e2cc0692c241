export type SetupState = "installed" | "removed";

export interface FileChange {
  readonly path: string;
  /** Undefined where there is no file. */
  readonly before: string | undefined;
  readonly after: string | undefined;
  /** For a file that is not ours alone: each entry that is added or taken out. */
  readonly edits?: readonly string[];
}

/** YARP's place in one agent host's own files. Only `forgetSessions` writes. Settings that do not parse throw `YarpError`. */
export interface HostSetup {
  /** What `yarp install` takes. */
  readonly name: string;
  /** What the user has to know after installing. */
  readonly advice: readonly string[];
  /** Whether the host has been used by this user. */
  isPresent(): boolean;
  /** In an order in which stopping halfway leaves nothing dangling. Empty once the state is reached. */
  changesTo(state: SetupState): FileChange[];
  /** What installing would change, a Node that has changed but still exists aside. */
  drift(): FileChange[];
  /** What in the user's settings keeps the host from running YARP. */
  obstacle(): string | undefined;
  /** Deletes what the hooks have kept outside the archive. */
  forgetSessions?(): void;
}

export interface TextFiles {
  /** Undefined if there is no such file. */
  read(path: string): string | undefined;
  /** Whole or not at all. */
  write(path: string, text: string): void;
  remove(path: string): void;
}
