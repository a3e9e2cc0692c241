import type { ArchivedCall, Snapshot } from "../../ports/archive-reader.ts";
import type { Completeness, SourceName } from "../archive/model.ts";
import { YarpError } from "../errors.ts";

/** An exact text of a call, as it was before YARP shortened it. */
export interface Source {
  readonly name: SourceName;
  readonly snapshot: Snapshot;
  readonly completeness: Completeness;
}

const SOURCE_NAMES: readonly SourceName[] = ["stdout", "stderr", "result_text", "source_output"];

function allSources(call: ArchivedCall): Source[] {
  return SOURCE_NAMES.flatMap((name) => {
    const snapshot = call.snapshots[`${name}/before`];
    return snapshot ? [{ name, snapshot, completeness: snapshot.completeness ?? "complete" }] : [];
  });
}

/** What a reference stands for: both streams, or else the first text that is complete, or else any. */
export function sourcesOf(call: ArchivedCall): Source[] {
  const sources = allSources(call);
  const streams = sources.filter(({ name }) => name === "stdout" || name === "stderr");
  if (streams.length > 0) return streams;
  const complete = sources.filter(({ completeness }) => completeness === "complete");
  return (complete.length > 0 ? complete : sources).slice(0, 1);
}

export function requireSources(call: ArchivedCall): Source[] {
  const sources = sourcesOf(call);
  if (sources.length > 0) return sources;
  throw new YarpError(
    "data",
    `archive reference ${call.ref} has no searchable source, as none of it was left out; see it with: yarp show ${call.ref}`,
  );
}

/** A source by its name, which may be left out where the reference stands for only one. */
export function chooseSource(call: ArchivedCall, name: string | undefined, range: string): Source {
  const usual = requireSources(call);
  const candidates = name === undefined ? usual : allSources(call).filter((source) => source.name === name);
  if (candidates[0] !== undefined && candidates.length === 1) return candidates[0];
  const problem = name === undefined ? "source is required" : `there is no source '${name.slice(0, 40)}'`;
  const names = usual.map((source) => source.name);
  throw new YarpError(
    "data",
    `${problem}; choose: ${names.join(", ")}, as in: yarp read ${call.ref} ${names[0]} ${range}`,
  );
}
