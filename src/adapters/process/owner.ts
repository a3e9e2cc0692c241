import { readFileSync, readlinkSync } from "node:fs";
import { codeOf } from "../../domain/errors.ts";

// A sandbox can share our folders yet number its processes on its own.
function pidNamespace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
  } catch {
    return "";
  }
}

/** Names a process of ours, in a form fit for a file name. */
export function ownerName(pid = process.pid): string {
  return `${pid}-${pidNamespace()}`;
}

export function ownerState(name: string): "alive" | "dead" | "unknown" {
  const [pid, namespace] = name.split("-");
  if (namespace !== pidNamespace()) return "unknown";
  try {
    process.kill(Number(pid), 0);
    // A killed process takes signals until it is reaped, but has lost its command line.
    return namespace !== "" && readFileSync(`/proc/${pid}/cmdline`).length === 0 ? "dead" : "alive";
  } catch (error) {
    return codeOf(error) === "ESRCH" ? "dead" : "unknown";
  }
}
