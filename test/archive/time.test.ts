import assert from "node:assert/strict";
import { test } from "node:test";
import { parseAge, parseDate, parseMoment } from "../../src/domain/archive/time.ts";

process.env.TZ = "America/New_York";
const NOW = Date.parse("2026-03-01T12:00:00Z");

test("ages count back from now, and dates without an offset are local", () => {
  const moments = {
    "90s": "2026-03-01T11:58:30.000Z",
    "2h": "2026-03-01T10:00:00.000Z",
    "30d": "2026-01-30T12:00:00.000Z",
    "999999999w": "1970-01-01T00:00:00.000Z",
    "2026-01-31": "2026-01-31T05:00:00.000Z",
    "2026-07-31 14:00": "2026-07-31T18:00:00.000Z",
    "2024-02-29t23:59:59.123456z": "2024-02-29T23:59:59.123Z",
    "2026-01-31T14:00:00+05:30": "2026-01-31T08:30:00.000Z",
  };
  for (const [text, moment] of Object.entries(moments)) {
    assert.equal(new Date(parseMoment("--since", text, NOW)).toISOString(), moment);
  }
});

test("what is not a real time is refused with the right form", () => {
  for (const text of [
    "",
    "30",
    "-1d",
    "1.5h",
    "3M",
    "2026-02-30",
    "2026-13-01",
    "2026-01-01T24:00",
    "1/2/2026",
  ]) {
    assert.throws(() => parseMoment("--since", text, NOW), {
      kind: "usage",
      message: /^--since takes an age/,
    });
  }
  assert.throws(() => parseAge("--older-than", "2026-01-31", NOW), /takes an age/);
  assert.throws(() => parseDate("--before", "30d"), /takes a date/);
});
