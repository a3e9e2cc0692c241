import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/sandbox.ts";

/** Each is one edit of a file in src/domain/broker, with the check that should catch it. */
export const PLANTED_BUGS = {
  "acknowledges before the commit": {
    edit: [
      "batcher.ts",
      "store.commit();",
      "this.#writing.clock.nextTurn(() => { try { store.commit() } catch { store.rollBack() } }); store.checkpoint = () => true;",
    ],
    caughtAs: /acknowledged before its commit/,
  },
  "keeps the rows of a failed request": {
    edit: ["batcher.ts", "store.rollBackSavepoint();", "store.release();"],
    caughtAs: /lost: half of a request/,
  },
  "drops a batch that met a lock": {
    edit: ["batcher.ts", "[...batch, ...this.#ready]", "[...this.#ready]"],
    caughtAs: /starved|left running/,
  },
  "admits the newest request first": {
    edit: [
      "admission.ts",
      "of this.#waiting) {",
      "of [...this.#waiting].reverse()) { if (!this.#waiting.has(applicant)) continue;",
    ],
    caughtAs: /served again and again/,
  },
  "keeps the room of a client that left": {
    edit: ["peer.ts", "if (!isWorking) this.#reception.admission.leave(this);", ""],
    caughtAs: /starved|left running/,
  },
  "sends the requests of a call side by side": {
    edit: [
      "client.ts",
      "orderKey: orderKeyOf(operation)",
      "orderKey: orderKeyOf(operation) + operation.operation",
    ],
    caughtAs: /order broken/,
  },
  "takes a replay for a regression": {
    edit: ["source-order.ts", "next.sequence < latest.sequence", "next.sequence <= latest.sequence"],
    caughtAs: /order broken/,
  },
  "replays a prune": {
    edit: ["client.ts", "policy: replayPolicyOf(operation)", 'policy: "SafeReplay"'],
    caughtAs: /doubled: a prune/,
  },
  "gives a replay a new deadline": {
    edit: ["client.ts", "expiresAt - this.#route.clock.monotonic()", "20_000"],
    caughtAs: /deadline reset/,
  },
};

/** Copies the broker's source to a folder, with one bug. The rest of the source is linked, and so shared. */
export function plant({ edit: [file, sound, buggy] }, folder) {
  const broker = join(folder, "domain/broker");
  mkdirSync(broker, { recursive: true });
  cpSync(join(ROOT, "src/domain/broker"), broker, { recursive: true });
  const shared = readdirSync(join(ROOT, "src/domain")).filter((name) => name !== "broker");
  for (const path of ["ports", ...shared.map((name) => `domain/${name}`)]) {
    symlinkSync(join(ROOT, "src", path), join(folder, path));
  }
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const source = readFileSync(join(broker, file), "utf8");
  assert.equal(source.split(sound).length, 2, `${file} must hold this once: ${sound}`);
  writeFileSync(join(broker, file), source.replace(sound, buggy));
  return broker;
}
