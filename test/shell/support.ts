import { spawnSync } from "node:child_process";
import { BUILT_IN_ONLY } from "../../src/domain/rules/rule-set.ts";
import { planCommand } from "../../src/domain/shell/plan.ts";

export const SEED = Number(process.env.YARP_SEED ?? 20_260_101);
export const DEFAULT_POLICY = { rules: BUILT_IN_ONLY, pruning: { enabled: true, exclude: [] } };

export const plan = (command, policy = {}) => planCommand(command, { ...DEFAULT_POLICY, ...policy });

/** A treatment in short: `test`, `diff+test`, `cap`, `cap(test)`, `view a.ts:5` or `recovery`. */
export function brief({ treatment }) {
  if (treatment.kind === "summary") return treatment.outputs.join("+") || "filter";
  if (treatment.kind === "file-view") return `view ${treatment.path}:${treatment.firstLine ?? "?"}`;
  return treatment.hints?.length ? `cap(${treatment.hints.join("+")})` : treatment.kind;
}

/** Runs `body` in one real bash for each of `texts`, which it finds in `$text`. Returns what each run printed. */
export function eachInBash(texts, body, { setUp = "", cwd } = {}) {
  const script = `${setUp}\nwhile IFS= read -r -d '' text; do { ${body}\n} </dev/null; printf '\\0\\0\\1\\0'; done`;
  const { stdout } = spawnSync("bash", ["--norc", "-c", script], {
    input: texts.map((text) => `${text}\0`).join(""),
    env: { PATH: process.env.PATH, LC_ALL: "C" },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    cwd,
  });
  return stdout.split("\0\0\x01\0").slice(0, -1);
}
