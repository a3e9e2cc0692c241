import { hash } from "node:crypto";
import { zstdCompressSync } from "node:zlib";
import { connect } from "../../src/adapters/sqlite/driver.ts";
import { openForWriting } from "../../src/adapters/sqlite/open-for-writing.ts";
import { textResult } from "../support/archive.ts";

export const START_MS = Date.UTC(2026, 2, 1, 12);

export const resultOf = (text, fields = {}) => ({ ...textResult(text), ...fields });

/** The parts of a call whose `output` reached the model as `shown`. */
export function shortened(output, shown, shortening = "cap") {
  return {
    before: textResult(output),
    after: resultOf(shown, { shortening }),
    sources: { "result_text/before": output },
  };
}

/** Writes rows straight into a new archive: quick enough for very many, and free to store what other writers might. */
export function archiveBuilder(path) {
  openForWriting(path).close();
  const database = connect(path);
  database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -400000; BEGIN");
  const addSession = database.prepare(
    "INSERT INTO sessions VALUES (NULL, ?, 'dev', ?, NULL) ON CONFLICT DO UPDATE SET started_at_ms = NULL RETURNING id",
  );
  const addCall = database.prepare(
    "INSERT INTO tool_calls VALUES (?, ?, ?, ?, ?, NULL, 'model-1', ?, ?, 0, ?, ?, ?, ?)",
  );
  const addPayload = database.prepare("INSERT OR IGNORE INTO payloads VALUES (?, ?, ?, coalesce(?, x''))");
  const addSnapshot = database.prepare("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, 0, ?)");
  const store = (content) => {
    const raw = Buffer.from(content);
    const digest = hash("sha256", raw, "buffer");
    const packs = raw.length >= 512;
    addPayload.run(digest, packs ? "zstd" : "none", raw.length, packs ? zstdCompressSync(raw) : raw);
    return digest;
  };
  let id = 0;
  return {
    /** Returns the call's reference. */
    add(call) {
      id++;
      const {
        agent = "pi",
        session = "s1",
        tool = "bash",
        directory = "/srv/app",
        atMs = START_MS + id * 1000,
      } = call;
      const {
        input = { command: call.command ?? `echo ${id}` },
        sources = {},
        completeness = "complete",
      } = call;
      const { before = call.unfinished ? undefined : textResult(call.output ?? ""), after = before } = call;
      const ref = call.ref ?? `yr_${hash("md5", String(id))}`;
      const outcome = call.unfinished
        ? [null, "started", null, null]
        : [atMs + 300, "finished", Number(call.isError ?? false), 1];
      addCall.run(id, addSession.get(agent, session).id, `c${id}`, ref, tool, directory, atMs, ...outcome);
      const snapshot = (name, type, digest) =>
        addSnapshot.run(
          id,
          ...name.split("/"),
          type,
          name === "result_text/before" ? completeness : null,
          digest,
        );
      for (const [subject, first, second] of [
        ["input", input, input],
        ["result", before, after],
      ]) {
        if (first === undefined) continue;
        const digest = store(JSON.stringify(first));
        snapshot(`${subject}/before`, "application/json", digest);
        snapshot(
          `${subject}/after`,
          "application/json",
          first === second ? digest : store(JSON.stringify(second)),
        );
      }
      for (const [name, content] of Object.entries(sources))
        snapshot(name, "text/plain; charset=utf-8", store(content));
      return ref;
    },
    close() {
      database.exec("COMMIT; PRAGMA journal_mode = WAL");
      database.close();
    },
  };
}
