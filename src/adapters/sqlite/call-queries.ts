import type { SQLInputValue } from "node:sqlite";
import type { ArchivedCall, CallFilter, Snapshot } from "../../ports/archive-reader.ts";

export interface Condition {
  readonly sql: string;
  readonly values: readonly SQLInputValue[];
}

export interface CallRow {
  readonly id: number;
  /** The other columns as one array, as node:sqlite is slow to hand over many values. */
  readonly json: string;
  /** Three words for each. */
  readonly snapshots: string | null;
}

type CallColumns = [
  ref: string,
  agent: string,
  account: string,
  sourceSessionId: string,
  sourceCallId: string,
  toolName: string,
  model: string | null,
  workingDirectory: string | null,
  startedAtMs: number,
  finishedAtMs: number | null,
  isError: number | null,
  executed: number | null,
];

// The hosts' own tools flag each failure, so that their many results need not be read for an exit code.
const MAY_HAVE_FAILED = `(is_error = 1 OR executed = 0
  OR lower(tool_name) NOT IN ('bash', 'read', 'write', 'edit', 'grep', 'glob', 'find', 'ls'))`;

/** The calls whose ids a subquery gives. It runs first, so that only its few rows are joined. */
export function selectCalls(ids: string, order: string): string {
  return `SELECT c.id, json_array(c.archive_ref, s.agent, s.account, s.source_session_id, c.source_call_id,
      c.tool_name, c.model, c.working_directory, c.started_at_ms, c.finished_at_ms, c.is_error, c.executed) AS json,
      (SELECT lower(group_concat(
          subject || '/' || stage || ' ' || hex(payload_sha256) || ' ' || coalesce(source_completeness, ''), ' '))
        FROM snapshots WHERE tool_call_id = c.id) AS snapshots
    FROM tool_calls c CROSS JOIN sessions s ON s.id = c.session_id WHERE c.id IN (${ids}) ORDER BY ${order}`;
}

function snapshotsOf(text: string | null): ArchivedCall["snapshots"] {
  const words = text?.split(" ") ?? [];
  const snapshots: Record<string, Snapshot> = {};
  for (let at = 0; at < words.length; at += 3) {
    snapshots[words[at] as string] = {
      digest: words[at + 1],
      completeness: words[at + 2] || null,
    } as Snapshot;
  }
  return snapshots;
}

export function callOf({ json, snapshots }: CallRow): ArchivedCall {
  const [ref, agent, account, sourceSessionId, sourceCallId, toolName, model, workingDirectory, ...rest] =
    JSON.parse(json) as CallColumns;
  const [startedAtMs, finishedAtMs, isError, executed] = rest;
  return {
    ref,
    session: { agent, account, sourceSessionId },
    sourceCallId,
    toolName,
    model,
    workingDirectory,
    startedAtMs,
    finishedAtMs,
    isError: isError === null ? null : isError === 1,
    executed: executed === null ? null : executed === 1,
    snapshots: snapshotsOf(snapshots),
  };
}

/** The conditions that an index of their own can answer. Each begins with its column. */
export function indexedConditions({ agent, session, tool }: CallFilter): Condition[] {
  const sessions = `session_id IN (SELECT id FROM sessions
    WHERE agent = coalesce(?, agent) AND instr(source_session_id, ?) = 1)`;
  return [
    ...((agent ?? session) === undefined ? [] : [{ sql: sessions, values: [agent ?? null, session ?? ""] }]),
    // Hosts spell the same tool `bash` or `Bash`.
    ...(tool === undefined
      ? []
      : [{ sql: "tool_name IN (?, lower(?), ?)", values: [tool, tool, capitalized(tool)] }]),
  ];
}

function capitalized(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function otherConditions({ directory, failedOnly }: CallFilter): Condition[] {
  const within = "instr(working_directory || '/', ?) = 1";
  return [
    ...(directory === undefined ? [] : [{ sql: within, values: [directory.replace(/\/?$/, "/")] }]),
    ...(failedOnly ? [{ sql: MAY_HAVE_FAILED, values: [] }] : []),
  ];
}
