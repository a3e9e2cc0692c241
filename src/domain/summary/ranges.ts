import type { RecoveryLimits } from "../recovery/limits.ts";
import type { Range } from "../recovery/read.ts";
import type { Line } from "./line.ts";

/**
 * Ranges that each fit one `yarp read`, from the line `first` towards the line numbered `to`.
 * They stop short at `most` ranges, and where the lines that follow were not kept.
 */
export function readableRanges(first: Line, to: number, limits: RecoveryLimits, most: number): Range[] {
  const ranges: Range[] = [];
  let line: Line | undefined = first;
  while (line && line.number <= to && ranges.length < most) {
    const start: Line = line;
    if (start.bytes > limits.recovery_cap_bytes) {
      const end = start.offset + start.bytes;
      for (let from = start.offset; from < end && ranges.length < most; from += limits.recovery_cap_bytes) {
        ranges.push({ unit: "bytes", from, to: Math.min(end, from + limits.recovery_cap_bytes) });
      }
    } else {
      const lastNumber = Math.min(to, start.number + limits.recovery_cap_lines - 1);
      const lastByte = start.offset + limits.recovery_cap_bytes;
      while (
        line.after &&
        line.after.number <= lastNumber &&
        line.after.offset + line.after.bytes <= lastByte
      ) {
        line = line.after;
      }
      ranges.push({ unit: "lines", from: start.number, to: line.number });
    }
    line = line.after;
  }
  return ranges;
}
