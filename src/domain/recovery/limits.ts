import type { OutputLimits } from "../config/config.ts";

export type RecoveryLimits = Pick<OutputLimits, "recovery_cap_bytes" | "recovery_cap_lines">;

export function withinLimits(bytes: number, lines: number, limits: RecoveryLimits): boolean {
  return bytes <= limits.recovery_cap_bytes && lines <= limits.recovery_cap_lines;
}
