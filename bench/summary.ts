/** How fast results are shortened, on generated output: `node bench/summary.ts`. */
import { createHash } from "node:crypto";
import { DEFAULT_OUTPUT_LIMITS } from "../src/domain/config/config.ts";
import { createShortener } from "../src/domain/summary/shorten.ts";
import type { Treatment } from "../src/domain/summary/treatment.ts";
import { millisecondsOf, rounded } from "./support.ts";

const CAP: Treatment = { kind: "cap", hints: [] };
const TEST: Treatment = { kind: "summary", outputs: ["test"] };
const VIEW: Treatment = { kind: "file-view", path: "main.ts" };
const WORDS = "door frame packet socket glyph route table buffer window token queue".split(" ");
const word = (n: number): string => WORDS[n % WORDS.length] ?? "";
const name = (n: number): string => `${word(n)}_${word(n >> 2)}_${n}`;

const INPUTS: Record<string, [Treatment, (n: number) => string]> = {
  tests: [
    TEST,
    (n) =>
      n % 97 === 50
        ? `test ${name(n)} ... FAILED\nthread '${name(n)}' panicked at src/${word(n)}.rs:${n}:9:\n  left: ${n}\n`
        : `test ${word(n)}::${name(n)} ... ok\n`,
  ],
  errors: [
    TEST,
    (n) => `src/${word(n >> 4)}.c:${n}:7: error: '${name(n)}' undeclared\n  ${n} | f(x);\n     | ^\n`,
  ],
  log: [
    CAP,
    (n) =>
      `2027-01-02T10:00:${n % 60}Z ${n % 50 ? "INFO" : "ERROR"} http: GET /${word(n)}/${n} 200 ${n % 90}ms\n`,
  ],
  search: [
    CAP,
    (n) => `src/${word(n >> 6)}/${word(n >> 3)}.ts:${n}:  const ${name(n)} = await load(${n});\n`,
  ],
  diff: [
    CAP,
    (n) => (n % 60 ? `${"+- "[n % 3]}  ${name(n)}(${n});\n` : `diff --git a/${n}.c b/${n}.c\n@@ -1 +1 @@\n`),
  ],
  source: [
    VIEW,
    (n) => `export function ${name(n)}(id: number) {\n  return lookUp(id, "${word(n)}");\n}\n\n`,
  ],
  seq: [CAP, (n) => `${n}\n`],
  "one line": [CAP, (n) => `{"id":${n},"error":"${name(n)}"},`],
  hostile: [TEST, (n) => `${["a.", "\x1b[", "1:", " ", "'", "expected ", "_ ", "a/"][n % 8]?.repeat(500)}\n`],
};

function generate(line: (n: number) => string, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  for (let [at, n] = [0, 0]; at < bytes - 4; n++) at += buffer.write(line(n), at);
  return buffer;
}

function shorten(treatment: Treatment, input: Buffer): void {
  const shortener = createShortener(treatment, DEFAULT_OUTPUT_LIMITS);
  for (let at = 0; at < input.length; at += 65_536)
    shortener.write("stdout", input.subarray(at, at + 65_536));
  const ref = `yr_${"0".repeat(32)}`;
  shortener.finish({
    ref,
    outcome: "failure",
    completeness: "complete",
    hostBytes: input.length,
    notices: "",
  });
}

/** The least of some runs, which a busy machine disturbs least. */
function milliseconds(runs: number, work: () => unknown): number {
  return Math.min(...Array.from({ length: runs }, () => millisecondsOf(work)));
}

const rows = Object.entries(INPUTS).map(([input, [treatment, line]]) => {
  const [small, medium, large] = [16 << 10, 1e6, 5e7].map((bytes) => generate(line, bytes)) as [
    Buffer,
    Buffer,
    Buffer,
  ];
  const smallMs = milliseconds(150, () => shorten(treatment, small));
  const largeMs = milliseconds(2, () => shorten(treatment, large));
  return {
    input,
    "16 KiB, ms": rounded(smallMs),
    "1 MB, ms": rounded(milliseconds(5, () => shorten(treatment, medium))),
    "50 MB, MB/s": rounded(large.length / 1000 / largeMs),
    "50 MB, times SHA-256": rounded(
      largeMs / milliseconds(2, () => createHash("sha256").update(large).digest()),
    ),
  };
});
console.table(rows);
