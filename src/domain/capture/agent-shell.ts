import type { Installation } from "../../ports/environment.ts";

/** The variables that make this copy the `yarp` of an agent's shell, ahead of any other. */
export function agentShellVariables(
  { shellFolder, node }: Installation,
  path: string | undefined,
): { PATH: string; YARP_NODE: string } {
  const folders = (path ?? "/usr/bin:/bin").split(":").filter((folder) => folder !== shellFolder);
  return { PATH: [shellFolder, ...folders].join(":"), YARP_NODE: node };
}
