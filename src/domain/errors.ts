/** What went wrong, as a user would sort it. Commands map each kind to one exit code. */
export type FailureKind = "usage" | "config" | "data" | "io" | "plan";

/** An expected failure. Its message names the cause and is fit to print. */
export class YarpError extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
