import type { Completeness } from "../archive/model.ts";

export interface Valid {
  readonly schemaVersion: 1;
  readonly command: string;
  readonly text: string;
  readonly isError: boolean;
  readonly exitCode?: number | null;
  readonly archiveRef: string;
  readonly sourceCompleteness: Completeness;
  readonly preferArchiveSource: boolean;
}

export const schema = {
  type: "object",
  additionalProperties: false,
  required: [
    "schemaVersion",
    "command",
    "text",
    "isError",
    "archiveRef",
    "sourceCompleteness",
    "preferArchiveSource",
  ],
  properties: {
    schemaVersion: { const: 1 },
    command: { type: "string" },
    text: { type: "string" },
    isError: { type: "boolean" },
    exitCode: { type: ["integer", "null"] },
    archiveRef: { type: "string", pattern: "^yr_[0-9a-f]{32}$" },
    sourceCompleteness: { enum: ["complete", "incomplete", "unknown"] },
    preferArchiveSource: { type: "boolean" },
  },
};
