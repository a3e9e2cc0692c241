import type { FileChange, HostSetup, SetupState, TextFiles } from "../../ports/host-setup.ts";
import { YarpError } from "../errors.ts";

/** Brings a host to a state and checks that it is there, or else puts every file back. Gives what changed. */
export function bringTo(state: SetupState, setup: HostSetup, files: TextFiles): FileChange[] {
  const put = (path: string, text: string | undefined): void =>
    text === undefined ? files.remove(path) : files.write(path, text);
  const done: FileChange[] = [];
  try {
    for (const change of setup.changesTo(state)) {
      // A running host writes its own settings.
      if (files.read(change.path) !== change.before) {
        throw new YarpError("io", `${change.path} was changed meanwhile; try again`);
      }
      put(change.path, change.after);
      done.push(change);
    }
    const [unmet] = setup.changesTo(state);
    if (unmet) throw new YarpError("io", `${unmet.path} does not hold what was written to it`);
    return done;
  } catch (error) {
    for (const { path, before, after } of done.toReversed())
      if (files.read(path) === after) put(path, before);
    throw error;
  }
}
