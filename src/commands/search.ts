import { archiveReader, clock, config, terminal, watchdog } from "../container.ts";
import { withDeadline } from "../domain/recovery/deadline.ts";
import { compilePattern } from "../domain/recovery/pattern.ts";
import { searchText } from "../domain/recovery/search-text.ts";
import { noMatchAdvice, search } from "../domain/recovery/search.ts";
import { usageError, wholeNumber } from "./support/arguments.ts";
import { defineCommand } from "./support/command.ts";
import { complain } from "./support/execute.ts";

const EXIT_NO_MATCH = 1;
const MAX_CONTEXT = 50;
const MAX_RESULTS = 100;

function contextLines(name: string, own: string | undefined, both: string | undefined): number {
  if (own !== undefined && both !== undefined && own !== both) {
    throw usageError(`-C and ${name} disagree; give -B and -A to set each side`);
  }
  return wholeNumber(own === undefined ? "-C" : name, own ?? both ?? "2", 0, MAX_CONTEXT);
}

export default defineCommand({
  summary: "Search the exact output of an archived call.",
  description:
    "Patterns are regular expressions as in grep -E or ripgrep, without look-around or back-references. Lines are matched without colours. A unique beginning of REF is enough. Exits 1 when nothing matches.",
  usage: ["REF PATTERN [-iFwv] [-C N] [-m N]", "REF -e PATTERN [-e PATTERN]..."],
  examples: [
    "yarp search yr_a935a421 'error|panicked'",
    "yarp search yr_a935a421 -iF 'src/parser.rs' -C5",
    "yarp search yr_a935a421 -e '^FAIL' -e --lib -m 100 -C0",
  ],
  flags: {
    regexp: {
      type: "string",
      short: "e",
      multiple: true,
      valueName: "PATTERN",
      description: "A pattern; up to 8.",
    },
    "fixed-strings": { type: "boolean", short: "F", description: "Patterns are plain text." },
    "ignore-case": { type: "boolean", short: "i", description: "Ignore case." },
    "word-regexp": { type: "boolean", short: "w", description: "Match whole words only." },
    "invert-match": { type: "boolean", short: "v", description: "Select the lines that do not match." },
    "after-context": { type: "string", short: "A", valueName: "N", description: "Lines after each match." },
    "before-context": { type: "string", short: "B", valueName: "N", description: "Lines before each match." },
    context: {
      type: "string",
      short: "C",
      valueName: "N",
      description: "Lines on both sides: 0 to 50, default 2.",
    },
    "max-results": {
      type: "string",
      short: "m",
      valueName: "N",
      description: "Matches to show: 1 to 100, default 20.",
    },
    "line-number": { type: "boolean", short: "n", description: "No effect: lines are always numbered." },
    "extended-regexp": {
      type: "boolean",
      short: "E",
      description: "No effect: patterns are always extended.",
    },
  },
  operands: [1, 2],
  failsAs: { usage: "data", config: "data" },
  async run({ flags, operands: [reference = "", ...given] }, services) {
    if (given.length > 0 && flags.regexp) throw usageError("with -e, give every pattern after its own -e");
    const patterns = flags.regexp ?? given;
    if (patterns.length === 0) throw usageError("give a reference and then a pattern");
    const fixed = flags["fixed-strings"];
    const pattern = await compilePattern(patterns, {
      fixed,
      ignoreCase: flags["ignore-case"],
      wholeWord: flags["word-regexp"],
    });
    const result = await search(services.get(archiveReader), reference, {
      pattern: withDeadline(pattern, services.get(clock), services.get(watchdog)),
      invert: flags["invert-match"] ?? false,
      before: contextLines("-B", flags["before-context"], flags.context),
      after: contextLines("-A", flags["after-context"], flags.context),
      maxResults: wholeNumber("-m", flags["max-results"] ?? "20", 1, MAX_RESULTS),
    });
    const { stdout } = services.get(terminal);
    const limits = services.get(config).output;
    if (result.sources.some(({ matches }) => matches > 0)) return stdout.write(searchText(result, limits));
    stdout.write("No matches\n");
    const advice = noMatchAdvice(result, fixed ? [] : patterns);
    if (advice !== undefined && limits.recovery_cap_lines > 1) complain(services, advice);
    return EXIT_NO_MATCH;
  },
});
