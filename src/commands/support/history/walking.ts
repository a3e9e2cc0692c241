import { type Services, terminal } from "../../../container.ts";
import { YarpError } from "../../../domain/errors.ts";
import type { WalkObserver } from "../../../domain/history/walk.ts";
import { complain } from "../execute.ts";
import { progressLine } from "../progress.ts";
import { localDay } from "../../../domain/history/local-time.ts";
import { counted } from "./format.ts";

interface Walk {
  readonly observer: WalkObserver;
  readonly print: (text: string) => void;
}

const DAMAGED_CALLS_NAMED = 5;

/** Runs a walk through the archive with progress on a terminal. Damage fails it, once all else is out. */
export async function walking(services: Services, work: (walk: Walk) => Promise<void>): Promise<void> {
  const { stdout } = services.get(terminal);
  const progress = progressLine(services);
  const sharesScreen = stdout.isTerminal();
  let [visited, damaged] = [0, 0];
  const observer: WalkObserver = {
    visited({ startedAtMs }) {
      visited++;
      progress.show(() => `yarp: read ${counted(visited, "call")}, now at ${localDay(startedAtMs)}`);
    },
    damaged({ ref }, cause) {
      progress.clear();
      if (++damaged <= DAMAGED_CALLS_NAMED) complain(services, `skipped ${ref}: ${cause}`);
    },
  };
  const print = (text: string): void => {
    if (sharesScreen) progress.clear();
    stdout.write(text);
  };
  try {
    await work({ observer, print });
  } finally {
    progress.clear();
  }
  if (damaged > 0)
    throw new YarpError("data", `${counted(damaged, "call")} could not be read; run 'yarp archive verify'`);
}
