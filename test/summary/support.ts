import assert from "node:assert/strict";
import { DEFAULT_OUTPUT_LIMITS } from "../../src/domain/config/config.ts";
import { createShortener } from "../../src/domain/summary/shorten.ts";

export const REF = "yr_0123456789abcdef0123456789abcdef";
export const CAP = { kind: "cap", hints: [] };
export const typed = (...outputs) => ({ kind: "summary", outputs });
export const viewOf = (path, firstLine = 1) => ({ kind: "file-view", path, firstLine });
export const rows = (count, row) => Array.from({ length: count }, (_, index) => `${row(index)}\n`).join("");

/** Shortens sources given as `{ name: text }`. Options are limits, fields of the ending, and `chunkBytes`. */
export function shortenAll(sources, treatment, { limits, chunkBytes = Infinity, ...ending } = {}) {
  const shortener = createShortener(treatment, { ...DEFAULT_OUTPUT_LIMITS, ...limits });
  let hostBytes = Buffer.byteLength(ending.notices ?? "");
  for (const [name, source] of Object.entries(sources)) {
    const bytes = Buffer.from(source);
    hostBytes += Buffer.byteLength(bytes.toString());
    for (let at = 0; at < bytes.length; at += chunkBytes)
      shortener.write(name, bytes.subarray(at, at + chunkBytes));
  }
  return shortener.finish({
    ref: REF,
    outcome: "success",
    completeness: "complete",
    notices: "",
    hostBytes,
    ...ending,
  });
}

/** The shortened text of one source, or undefined if it stays as it is. */
export function shorten(source, treatment, options) {
  return shortenAll({ result_text: source }, treatment, options)?.texts.result_text;
}

export function assertShows(text, ...facts) {
  for (const fact of facts)
    assert.ok(text.includes(fact), `${JSON.stringify(fact)} is missing from:\n${text}`);
}

export function assertHides(text, ...noises) {
  for (const noise of noises) assert.ok(!text.includes(noise), `${JSON.stringify(noise)} is in:\n${text}`);
}

/** What each `yarp read` in a text would return. */
export function readsIn(text, source) {
  const bytes = Buffer.from(source);
  const lines = bytes.toString("latin1").split(/(?<=\n)/);
  return [...text.matchAll(/yarp read yr_\w+ \w+ (--bytes )?(\d+):(\d+)/g)].map(([, inBytes, from, to]) => {
    assert.ok(Number(to) <= (inBytes ? bytes.length : lines.length), `${from}:${to} is past the end`);
    return inBytes ? bytes.subarray(from, to) : Buffer.from(lines.slice(from - 1, to).join(""), "latin1");
  });
}
