// What `yarp run` loads only when it needs it: most commands print too little to be planned or shortened.
import type { Services } from "../../container.ts";
import type { Config } from "../../domain/config/config.ts";
import { outcomeOf } from "../../domain/shell/plan.ts";
import { createShortener } from "../../domain/summary/shorten.ts";
import type { Shortener } from "../../domain/summary/shortener.ts";
import type { FlagValues } from "./command.ts";
import { planRun } from "./rule-flags.ts";
import type { RUN_RULE_FLAGS } from "./wrapper-flags.ts";

export { isExcluded } from "../../domain/shell/exclusion.ts";

export interface Planned {
  readonly shortener?: Shortener;
  /** Why the output must stay as it is. */
  readonly disagreement?: string;
}

/** Throws for flags that do not go together. */
export function planShortening(
  argv: readonly string[],
  flags: FlagValues<typeof RUN_RULE_FLAGS>,
  config: Config,
  services: Services,
): Planned {
  const { plan, disagreement } = planRun(argv, flags, config, services);
  if (disagreement !== undefined) return { disagreement };
  const shortener = createShortener(plan.treatment, config.output);
  return {
    shortener: {
      write: (source, chunk) => shortener.write(source, chunk),
      // The exit code of `sh -c 'make | tail'` says nothing of make.
      finish: (ending) =>
        shortener.finish({ ...ending, outcome: outcomeOf(plan, { isError: ending.outcome === "failure" }) }),
    },
  };
}
