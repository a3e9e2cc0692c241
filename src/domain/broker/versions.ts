import { failure, type Failure, type Hello } from "./protocol.ts";

/**
 * Settles a meeting of two versions. After an upgrade the old broker makes way at once, so that only old
 * sessions need a restart. After a downgrade the newer broker makes way once nobody uses it.
 */
export function settleMismatch(hello: Hello, version: string, isInUse: boolean): "make-way" | Failure {
  const isClientNewer = isNewer(hello.version, version);
  if (hello.mayReplace && (isClientNewer || !isInUse)) return "make-way";
  const remedy =
    isInUse && !isClientNewer
      ? `restart this agent session or command; if that does not help, upgrade its copy of YARP to ${version}`
      : "restart this agent session or command, as YARP was replaced while it ran";
  return failure(
    "version-mismatch",
    `this process runs YARP ${hello.version} but the archive broker runs ${version}: ${remedy}`,
  );
}

function isNewer(version: string, other: string): boolean {
  const [ours = [], theirs = []] = [version, other].map((text) => text.split(/[.+-]/, 3).map(Number));
  const at = ours.findIndex((number, index) => number !== theirs[index]);
  return (ours[at] ?? 0) > (theirs[at] ?? 0);
}
