import { archiveReader, type Services, terminal } from "../container.ts";
import { callFields, jsonText } from "../domain/history/call-json.ts";
import { pastCallOf } from "../domain/history/past-call.ts";
import { leftOut, omittedLines } from "../domain/history/left-out.ts";
import { type OriginalPart, originalOf, verified } from "../domain/history/original.ts";
import { printableChunks } from "../domain/history/output-text.ts";
import { findCall } from "../domain/recovery/find-call.ts";
import { usageError } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { complain } from "./support/execute.ts";
import { type Omission, showText } from "./support/history/show-text.ts";
import { screenOf } from "./support/history/table.ts";

async function writeOriginal(services: Services, original: readonly OriginalPart[]): Promise<void> {
  const { stdout } = services.get(terminal);
  for (const part of await verified(original)) {
    const chunks = part.chunks();
    for await (const chunk of stdout.isTerminal() ? printableChunks(chunks) : chunks) stdout.write(chunk);
    if (part.completeness === "incomplete")
      complain(services, "this is only the part of the output that the host kept");
  }
}

export default defineCommand({
  summary: "Show one archived call: its input, what the model saw and what was left out.",
  description: "A unique beginning of REF is enough. 'yarp history' lists references.",
  usage: ["REF [--full | --omitted | --json]"],
  examples: [
    "yarp show yr_a935a421",
    "yarp show yr_a935a421 --omitted",
    "yarp show yr_a935a421 --full > output.log",
  ],
  flags: {
    full: {
      type: "boolean",
      description: "Print only the original output, stdout before stderr; exact unless to a terminal.",
    },
    omitted: { type: "boolean", description: "Print only the lines that the model did not see whole." },
    json: { type: "boolean", description: "Print one JSON object." },
  },
  operands: [1, 1],
  async run({ flags, operands: [reference = ""] }, services) {
    if (Object.keys(flags).length > 1) throw usageError("give only one of --full, --omitted and --json");
    const reader = services.get(archiveReader);
    const { stdout } = services.get(terminal);
    const call = findCall(reader, reference);
    if (flags.full) return writeOriginal(services, originalOf(reader, call));
    const record = await pastCallOf(reader, call);
    const omissions: Omission[] = [];
    for (const part of record.shortening === null ? [] : originalOf(reader, call)) {
      omissions.push({ ...part, ...(await leftOut(part.chunks(), record.shownText)) });
    }
    if (flags.omitted) {
      for (const part of omissions) {
        for await (const lines of omittedLines(part.name, part.chunks(), part.ranges)) stdout.write(lines);
      }
    } else if (flags.json) {
      const sources = omissions.map(({ name, completeness, bytes, lines, ranges }) => ({
        source: name,
        completeness,
        bytes,
        lines,
        omitted: ranges,
      }));
      stdout.write(
        `${jsonText({ ...callFields(record), input: record.input, shown: record.shownText, leftOut: sources }, 2)}\n`,
      );
    } else stdout.write(showText(screenOf(services), record, omissions));
  },
});
