const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
// As a command's first word, these would be an assignment, a job or a part of the shell's grammar.
const SPECIAL_AT_START =
  /=|^%|^(if|then|elif|else|fi|case|esac|for|select|while|until|do|done|in|function|time|coproc)$/;

/** One shell word that means exactly `word`. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command line that runs exactly `argv`, quoted only where it has to be. */
export function quoteWords(argv: readonly string[]): string {
  const isPlain = (word: string, at: number): boolean =>
    PLAIN_WORD.test(word) && !(at === 0 && SPECIAL_AT_START.test(word));
  return argv.map((word, at) => (isPlain(word, at) ? word : quote(word))).join(" ");
}
