/** A compiled expression, in the syntax that both engines share around it. */
export interface Expression {
  test(line: string): boolean;
  /** The first match that begins at `from` or later. */
  find(line: string, from: number): { start: number; end: number } | undefined;
}

/** The user's patterns, ready for one of the two engines. */
export interface Engine {
  /** Any of the patterns, without parentheses around. */
  readonly source: string;
  /** At most this many steps are spent on each character. */
  readonly cost: number;
  /** A global expression that matches somewhere in every line that a pattern matches, and in few others. */
  readonly prefilter: RegExp;
  compile(source: string): Expression;
}
