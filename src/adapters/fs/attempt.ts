/** For tidying up and note-keeping, which race with other processes and must never cost a caller its result. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
