import type { RecoveryLimits } from "../recovery/limits.ts";
import type { Range } from "../recovery/read.ts";
import type { Line } from "./line.ts";

/** A host shows each invalid byte as U+FFFD, and would cut a range that grew past its own limit that way. */
const REPLACEMENT_BYTES = 3;
const isInvalid = ({ raw }: Line): boolean => raw.includes("\ufffd");

function sizeOf(line: Line): number {
  return isInvalid(line)
    ? Buffer.byteLength(line.raw) + 1 + line.droppedBytes * REPLACEMENT_BYTES
    : line.bytes;
}

/**
 * Ranges that each fit one `yarp read`, from the line `first` towards the line numbered `to`.
 * They stop short at `most` ranges, and where the lines that follow were not kept.
 */
export function readableRanges(first: Line, to: number, limits: RecoveryLimits, most: number): Range[] {
  const ranges: Range[] = [];
  let line: Line | undefined = first;
  while (line && line.number <= to && ranges.length < most) {
    const start: Line = line;
    let left = limits.recovery_cap_bytes - sizeOf(start);
    if (left < 0) {
      const step = Math.floor(limits.recovery_cap_bytes / (isInvalid(start) ? REPLACEMENT_BYTES : 1));
      const end = start.offset + start.bytes;
      for (let from = start.offset; from < end && ranges.length < most; from += step) {
        ranges.push({ unit: "bytes", from, to: Math.min(end, from + step) });
      }
    } else {
      const lastNumber = Math.min(to, start.number + limits.recovery_cap_lines - 1);
      while (line.after && line.after.number <= lastNumber && (left -= sizeOf(line.after)) >= 0)
        line = line.after;
      ranges.push({ unit: "lines", from: start.number, to: line.number });
    }
    line = line.after;
  }
  return ranges;
}
