import type { ArchivedCall, ArchiveReader } from "../../ports/archive-reader.ts";
import { YarpError } from "../errors.ts";

const REFERENCE_PREFIX = /^(?:ref=)?(?:yr_([0-9a-f]{1,32})|([0-9a-f]{4,32}))$/;
const CANDIDATES_NAMED = 3;
/** The shortest form in which we print a reference. Ten digits tell a call apart among millions. */
export const SHORT_REF_CHARS = "yr_".length + 10;

/** The one call that a reference, or the beginning of one, names. */
export function findCall(reader: ArchiveReader, reference: string): ArchivedCall {
  const digits = REFERENCE_PREFIX.exec(reference);
  if (digits === null) {
    throw new YarpError(
      "usage",
      `'${reference.slice(0, 60)}' is not a reference, which is yr_ and up to 32 hex digits, as after ref= in a shortened result`,
    );
  }
  const prefix = `yr_${digits[1] ?? digits[2]}`;
  const [call, ...others] = reader.callsByRef(prefix, CANDIDATES_NAMED);
  if (call === undefined) {
    throw new YarpError(
      "data",
      `no archived call has the reference ${prefix}: it may be mistyped, or have been pruned or forgotten; 'yarp history' lists recent calls`,
    );
  }
  if (others.length === 0) return call;
  const candidates = [call, ...others].map(({ ref }) => ref).join(", ");
  throw new YarpError("data", `${prefix} begins several references, such as ${candidates}; give more digits`);
}
