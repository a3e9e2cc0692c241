import { clock, type Services, terminal } from "../../container.ts";

/** A line on stderr that tells a person that long work goes on. Anything but a terminal gets nothing. */
export interface Progress {
  show(text: () => string): void;
  /** To be called before any other output, and at the end. */
  clear(): void;
}

const INTERVAL_MS = 250;
const ERASE_LINE = "\r\x1b[K";

export function progressLine(services: Services): Progress {
  const { stderr } = services.get(terminal);
  const time = services.get(clock);
  const isWatched = stderr.isTerminal();
  let nextMs = time.monotonic() + INTERVAL_MS;
  let isShown = false;
  return {
    show(text) {
      if (!isWatched || time.monotonic() < nextMs) return;
      stderr.write(ERASE_LINE + text());
      nextMs = time.monotonic() + INTERVAL_MS;
      isShown = true;
    },
    clear() {
      if (isShown) stderr.write(ERASE_LINE);
      isShown = false;
    },
  };
}
