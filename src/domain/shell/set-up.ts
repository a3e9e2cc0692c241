import { exactSetting, fromSubcommand } from "../rules/options.ts";
import type { Launch } from "./launchers.ts";

const QUIET = /^(cd|unset|true|false|:|exit|test|\[|sleep|wait|mkdir|touch|rm|cp|mv|ln|chmod)$/;

/** Whether it only prepares for other commands, and prints nothing unless it fails. */
export function isSetUp({ program: { name, tool, args } }: Launch): boolean {
  if (name === "") return true;
  if (tool === "source" || tool === ".")
    return /(^|\/)(activate|\.?env|\.\w*(rc|profile))$/.test(args[0] ?? "");
  if (tool === "git")
    return fromSubcommand(tool, args)[0] === "add" && !args.some((word) => /^--?[veipnd]/.test(word));
  // Without a name or a value, these print their settings. So does `set -x`, for each command.
  if (tool === "set")
    return /^([-+][aefu]+ ?|[-+][aefu]*o (pipefail|errexit|nounset) ?)+$/.test(args.join(" "));
  if (["export", "umask", "ulimit"].includes(tool))
    return args.some((word) => !word.startsWith("-")) && !exactSetting(args);
  return QUIET.test(tool) && !args.some((word) => /^-(\w*v|-verbose|-help|$)/.test(word));
}
