import type { SourceName } from "../archive/model.ts";
import type { OutputLimits } from "../config/config.ts";
import { compose, type Source } from "./compose.ts";
import { passesFilter } from "./rule-filter.ts";
import { Sampler } from "./sampler.ts";
import type { Ending, Shortened, Shortener } from "./shortener.ts";
import { type Terms, termsFor } from "./terms.ts";
import type { Treatment } from "./treatment.ts";

const NEVER: Shortener = { write: () => undefined, finish: () => undefined };

export function createShortener(treatment: Treatment, limits: OutputLimits): Shortener {
  const cap = treatment.kind === "file-view" ? limits.file_view_cap_bytes : limits.cap_bytes;
  if (treatment.kind === "recovery" || (cap === 0 && treatment.kind !== "summary")) return NEVER;
  const rule = treatment.kind === "summary" ? treatment.rule : undefined;
  // What a restricted rule wants may not crowd diagnostics out of the sample.
  const filter = rule?.restricted ? undefined : rule?.filter;
  const isWanted = filter && ((raw: string) => passesFilter(filter, raw));
  const samplers = new Map<SourceName, Sampler>();
  return {
    write(name, chunk) {
      const sampler = samplers.get(name) ?? new Sampler(cap, isWanted);
      samplers.set(name, sampler);
      sampler.write(chunk);
    },
    finish(ending) {
      let sourceBytes = 0;
      for (const sampler of samplers.values()) sourceBytes += sampler.totalBytes;
      const terms = termsFor(treatment, cap, sourceBytes, ending);
      if (terms === undefined || samplers.size === 0) return undefined;
      const sources = [...samplers]
        .sort(([one], [other]) => (one < other ? 1 : -1))
        .map(([name, sampler]) => ({ name, sample: sampler.finish() }));
      return shorten(sources, terms, ending, limits);
    },
  };
}

function shorten(
  sources: Source[],
  terms: Terms,
  ending: Ending,
  limits: OutputLimits,
): Shortened | undefined {
  const { texts, bytes } = compose(sources, terms, ending, limits);
  return bytes <= terms.worthwhileBytes ? { kind: terms.kind, texts } : undefined;
}
