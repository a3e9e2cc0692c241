import { join } from "node:path";
import { localPackFiles } from "../../src/adapters/packs/pack-files.ts";
import { encodePack } from "../../src/domain/rules/packs/compiled.ts";
import { readSourcePack } from "../../src/domain/rules/packs/source.ts";

export const POLICY = {
  max_line_bytes: 4096,
  max_output_bytes: 1024,
  min_savings_bytes: 64,
  min_savings_basis_points: 500,
};

/** A rule for a command such as `acme sync`. */
function ruleFor(command, fields) {
  const [program, ...argv_prefix] = command.split(" ");
  return { id: command.replaceAll(" ", "/"), match: { program: [program], argv_prefix }, ...fields };
}

export const reduce = (command, reducer = { kind: "test_summary" }, fields = {}) =>
  ruleFor(command, { action: "reduce", reducer, success: POLICY, failure: POLICY, ...fields });
export const passthrough = (command, fields = {}) => ruleFor(command, { action: "passthrough", ...fields });
export const transform = (command) =>
  ruleFor(command, { action: "transform", transform: { kind: "line_preserving" } });

/** Writes a source pack, whose rules are objects or the files' own content, and returns its folder. */
export function writeSource(box, id, rules, manifest = {}) {
  const isContent = (rule) => typeof rule === "string" || Buffer.isBuffer(rule);
  for (const [at, rule] of rules.entries())
    box.write(`${id}/r${at}.json`, isContent(rule) ? rule : JSON.stringify(rule));
  box.write(
    `${id}/pack.json`,
    JSON.stringify({ schema_version: 1, id, rules: rules.map((_, at) => `r${at}.json`), ...manifest }),
  );
  return join(box.home, id);
}

export const compile = (folder) => encodePack(readSourcePack(localPackFiles, folder), localPackFiles);

export const writePack = (box, id, rules, path = `${id}.yrp`) =>
  box.write(path, compile(writeSource(box, id, rules)));
