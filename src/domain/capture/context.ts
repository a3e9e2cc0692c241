import type { ArchiveReader } from "../../ports/archive-reader.ts";
import type { ArchiveWriter } from "../../ports/archive-writer.ts";
import type { Clock } from "../../ports/clock.ts";
import type { OutputFiles } from "../../ports/output-files.ts";
import type { Spools } from "../../ports/spools.ts";
import type { Config } from "../config/config.ts";
import type { ArchiveLink } from "./archive-link.ts";
import type { Exclusions } from "./exclusions.ts";
import type { Policy } from "./policy.ts";

export interface CapturePorts {
  readonly writer: ArchiveWriter;
  readonly clock: Clock;
  readonly files: OutputFiles;
  /** These two are rarely needed, so they are made on first use. */
  reader(): ArchiveReader;
  spools(): Spools;
}

export interface CaptureSettings extends Policy {
  readonly config: Config;
  /** What `~` means in `archive.exclude`. */
  readonly home: string | undefined;
  /** The `yarp` for wrappers, by its full path: a login shell sets its own PATH. */
  readonly program: string;
}

/** What the calls of one session share. */
export interface CaptureContext {
  readonly ports: CapturePorts;
  readonly settings: CaptureSettings;
  readonly link: ArchiveLink;
  readonly exclusions: Exclusions;
  /** Reports a fault of ours that left a result as it was. */
  fault(error: unknown): void;
}
