import type { ContentBlock } from "../../domain/archive/stored-result.ts";
import { YarpError } from "../../domain/errors.ts";
import { type Fields, fieldsOf } from "../../domain/fields.ts";
import type { PastCall } from "../../ports/transcripts.ts";

export interface Request {
  readonly name: string;
  readonly input: unknown;
}

export const UNKNOWN_REQUEST: Request = { name: "unknown", input: undefined };

/** What one line of a transcript tells. An answer's request is missing if the transcript begins after it. */
export type TranscriptEvent =
  | { readonly kind: "directory"; readonly path: string }
  | { readonly kind: "request"; readonly id: string; readonly request: Request }
  | { readonly kind: "answer"; readonly id?: string; call(request: Request | undefined): PastCall };

/** Undefined for a line of another format. Throws a `YarpError` for a damaged line of its own. */
export type Format = (line: Fields) => readonly TranscriptEvent[] | undefined;

export function stringAt(fields: Fields, key: string): string {
  const value = fields[key];
  if (typeof value === "string") return value;
  throw new YarpError("data", `"${key}" ${value === undefined ? "is missing" : "must be a string"}`);
}

export function directoryEvents({ cwd }: Fields): TranscriptEvent[] {
  return typeof cwd === "string" ? [{ kind: "directory", path: cwd }] : [];
}

export function blocksOf(content: unknown): Fields[] {
  return Array.isArray(content) ? content.map(fieldsOf) : [];
}

/** A result's content, given as one string or as blocks. */
export function contentOf(content: unknown): ContentBlock[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return blocksOf(content).map(({ text }) =>
    typeof text === "string" ? { type: "text", text } : { type: "image" },
  );
}
