import { archiveReader, config, terminal } from "../container.ts";
import { forTerminal, parseRange, read } from "../domain/recovery/read.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { complain } from "./support/execute.ts";

export default defineCommand({
  summary: "Print exact lines or bytes of an archived call's output.",
  description:
    "SOURCE is stdout, stderr, result_text or source_output, and may be left out when the call has only one. A pipe gets the exact bytes; a terminal gets no control codes. A unique beginning of REF is enough.",
  usage: ["REF [SOURCE] FIRST:LAST", "REF [SOURCE] --bytes START:END"],
  examples: ["yarp read yr_a935a421 stdout 118:122", "yarp read yr_a935a421 stderr --bytes 0:4096"],
  flags: {
    bytes: {
      type: "string",
      valueName: "START:END",
      description: "Bytes instead of lines: from 0, without END.",
    },
  },
  operands: [1, 3],
  failsAs: { usage: "data", config: "data" },
  async run({ flags, operands: [reference = "", ...rest] }, services) {
    const rangeText = flags.bytes ?? rest.pop();
    if (rangeText === undefined) throw usageError("give a range after the reference, such as 1:200");
    if (rest.length > 1) throw usageError("give a range of lines or --bytes, not both");
    const range = parseRange(flags.bytes === undefined ? "lines" : "bytes", rangeText);
    const limits = services.get(config).output;
    const exact = await read(services.get(archiveReader), { reference, source: rest[0], range }, limits);
    const { stdout } = services.get(terminal);
    const { bytes, note } = stdout.isTerminal() ? forTerminal(exact, limits) : exact;
    stdout.write(bytes);
    if (note !== undefined) complain(services, note);
  },
});
