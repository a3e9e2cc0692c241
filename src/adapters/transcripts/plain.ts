import { YarpError } from "../../domain/errors.ts";
import { type Fields, fieldsOf } from "../../domain/fields.ts";
import { contentOf, type Format, stringAt } from "./format.ts";
import type { PiPolicy } from "./pi.ts";

/** One whole call a line, from any host, treated as Pi would treat it. */
export function plainFormat(policy: PiPolicy): Format {
  return (line) => {
    if (line.tool === undefined && line.output === undefined) return undefined;
    const command = (line.command ?? undefined) === undefined ? undefined : stringAt(line, "command");
    const tool =
      command !== undefined && line.tool === undefined ? "bash" : stringAt(line, "tool").toLowerCase();
    const { exitCode, isError } = outcomeOf(line);
    const given = fieldsOf(line.input);
    // Other hosts name these fields in their own ways.
    const input = {
      ...given,
      path: given.path ?? given.file_path ?? given.filePath,
      ...(command !== undefined && { command, cmd: command }),
    };
    const output = policy.toolOutput(tool, { content: contentOf(stringAt(line, "output")), isError });
    const call = {
      tool,
      input,
      use: policy.toolUse(tool, input),
      output: exitCode === undefined ? output : { ...output, exitCode },
    };
    return [{ kind: "answer", call: () => call }];
  };
}

function outcomeOf(line: Fields): { exitCode?: number; isError: boolean } {
  const exitCode = line.exitCode ?? undefined;
  if (exitCode !== undefined && (typeof exitCode !== "number" || !Number.isInteger(exitCode))) {
    throw new YarpError("data", '"exitCode" must be a whole number or null');
  }
  const isError = line.isError ?? (exitCode ?? 0) !== 0;
  if (typeof isError !== "boolean") throw new YarpError("data", '"isError" must be true, false or null');
  return { exitCode, isError };
}
